"""Python's packages, the GPU, the cache, the weights and ROS."""

import importlib
import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sense_ros.cli.checks import Finding
from sense_ros.errors import SenseError
from sense_ros.files import cache_folder

_LIBRARIES = {"numpy": "numpy", "cv2": "opencv-python-headless", "torch": "torch", "open_clip": "open_clip_torch"}
_ROS_NEEDED = ("rclpy", "sensor_msgs", "std_msgs", "stereo_msgs", "diagnostic_msgs", "visualization_msgs")
_ROS_OPTIONAL = {
    "launch_ros": "the launch file cannot run",
    "vision_msgs": "there is no ~/label_info, which Nav2's layer needs",
    "tf2_msgs": "the node reads no TF, so depth must come aligned with the image",
    "message_filters": "the node pairs stamps by itself, to the same effect",
}
_LEAST_FREE_BYTES = 2_000_000_000
JETSON_RELEASE = Path("/etc/nv_tegra_release")


def check_libraries() -> Iterator[Finding]:
    for module, package in _LIBRARIES.items():
        try:
            yield Finding("ok", f"{package} {importlib.import_module(module).__version__}")
        except (ImportError, OSError, RuntimeError) as error:
            fix = f"activate the venv that holds it, or: {sys.executable} -m pip install {package}"
            yield Finding("error", f"{package} does not import: {error}", fix)


def check_gpu() -> Finding:
    import torch

    if torch.cuda.is_available():
        return Finding("ok", f"CUDA {torch.version.cuda} on {torch.cuda.get_device_name()}")
    if JETSON_RELEASE.exists():
        return Finding(
            "error",
            "this is a Jetson, but torch sees no CUDA",
            "install NVIDIA's torch wheel for this JetPack, in place of the one from PyPI",
        )
    if shutil.which("nvidia-smi"):
        built = f"is built for CUDA {torch.version.cuda}" if torch.version.cuda else "is built without CUDA"
        fix = "install a torch whose CUDA version is at most the one that nvidia-smi shows"
        return Finding("warning", f"there is an NVIDIA driver, but torch sees no GPU; it {built}", fix)
    return Finding("ok", "no NVIDIA GPU: the CPU serves")


def check_cache() -> Finding:
    folder = cache_folder()
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    fix = "set SENSE_ROS_CACHE to a writable folder with 2 GB free"
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding("error", f"the cache {folder} cannot be written", fix)
    free = shutil.disk_usage(nearest).free
    text = f"the cache {folder} has {free / 1e9:.1f} GB free"
    return Finding("ok", text) if free >= _LEAST_FREE_BYTES else Finding("warning", text, fix)


def check_model(settings: dict[str, Any], size: tuple[int, int]) -> Finding:
    """Segments one frame of `size`, which also fills every cache that a node would."""
    import numpy as np

    from sense_ros.inference.segmenter import Segmenter

    left = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)
    try:
        segmenter = Segmenter(**{**settings, "rectify": False, "min_range": 0, "max_range": 0})
        segmenter.segment(left, np.roll(left, -4, axis=1), segmenter.vocabulary or "floor")
    except SenseError as error:
        fix = "correct that setting; for missing weights, run sense doctor --prefetch while online"
        return Finding("error", f"the model does not run: {error}", fix)
    return Finding("ok", f"the weights {segmenter.settings.weights!r} run offline, with {segmenter.description}")


def check_ros() -> Iterator[Finding]:
    def install(packages: list[str]) -> str:
        distro = os.environ.get("ROS_DISTRO", "$ROS_DISTRO")
        return "sudo apt install " + " ".join(f"ros-{distro}-{name.replace('_', '-')}" for name in packages)

    missing = [name for name in _ROS_NEEDED if not find_spec(name)]
    if "rclpy" in missing:
        yield Finding(
            "warning", "no ROS 2: only the commands and the API work", "source /opt/ros/$ROS_DISTRO/setup.bash"
        )
        return
    if missing:
        yield Finding("error", f"the node needs {', '.join(missing)}", install(missing))
    else:
        yield Finding("ok", "ROS 2 has what the node needs")
    for name, consequence in _ROS_OPTIONAL.items():
        if not find_spec(name):
            yield Finding("warning", f"{name} is missing, so {consequence}", install([name]))


def check_node_script() -> Iterator[Finding]:
    """colcon writes its own Python into each script, whichever venv is active."""
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        script = Path(prefix, "lib", "sense_ros", "sense_node")
        if script.is_file():
            python = Path(script.read_text().partition("\n")[0].removeprefix("#!").strip())
            if python.is_file() and python.parent != Path(sys.executable).parent:
                fix = f"delete the workspace's build/sense_ros, then: {sys.executable} -m colcon build"
                yield Finding("error", f"{script} runs in {python}, not in this Python", fix)
            return
