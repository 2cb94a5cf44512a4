"""Which engine runs the network, and in what precision."""

from importlib import import_module
from importlib.util import find_spec

import torch
from packaging.version import Version

from sense_ros.errors import SenseError
from sense_ros.models.devices import fastest_dtype, int8_saturates
from sense_ros.models.shared.head import HeadConfig
from sense_ros.onnx_sessions import CUDA, TENSORRT, has_provider
from sense_ros.settings import NetworkSettings

EXPORTER = ("torch", "onnxscript")
PACKAGES = {
    "torch": (),
    "openvino": ("openvino", *EXPORTER),
    "onnxruntime": ("onnxruntime", *EXPORTER),
    "tensorrt": ("onnxruntime", *EXPORTER),
}
# An older torch cannot export the graphs, and beside Humble's NumPy pip takes an ONNX Runtime that cannot load them.
OLDEST = {"torch": "2.8", "onnxruntime": "1.20"}


def lacking(packages: tuple[str, ...]) -> str:
    """Those that are missing or too old, in words; empty if none is."""

    def serves(package: str) -> bool:
        if not (found := bool(find_spec(package))) or package not in OLDEST:
            return found
        # By its numbers alone, since NVIDIA marks its builds as pre-releases.
        return Version(import_module(package).__version__).release >= Version(OLDEST[package]).release

    return " and ".join(
        f"{package} {OLDEST[package]} or later" if package in OLDEST else package
        for package in packages
        if not serves(package)
    )


def choose(settings: NetworkSettings, device: torch.device, config: HeadConfig) -> tuple[str, str]:
    """The engine and precision that `auto` stands for, or the reason why those asked for cannot be had."""
    name: str = settings.engine
    precision, on_cpu = settings.precision, device.type == "cpu"
    has_int8, has_half = on_cpu and config.has_int8, fastest_dtype(device) != torch.float32
    if name == "auto":
        # ONNX Runtime beats torch only in int8, and only where torch has no bfloat16.
        runtime_wins = precision == "int8" or (precision == "auto" and not has_half)
        order = ("openvino", *(["onnxruntime"] if runtime_wins else [])) if has_int8 else ()
        # Without VNNI, OpenVINO's 8-bit products can be slower than torch's in float32.
        order = order[::-1] if int8_saturates() else order
        name = next((engine for engine in order if not lacking(PACKAGES[engine])), "torch")
    if needed := lacking(PACKAGES[name]):
        raise SenseError(f"engine is {name}, which needs {needed}; install that, or set engine to torch")
    if (name == "openvino" and not on_cpu) or (name == "tensorrt" and on_cpu):
        raise SenseError(f"the {name} engine does not run on the device {device}")
    provider = TENSORRT if name == "tensorrt" else CUDA
    if name != "torch" and not on_cpu and not has_provider(provider):
        raise SenseError(f"this onnxruntime has no {provider}; install onnxruntime-gpu, or set engine to torch")
    offered = ["int8"] if has_int8 and name != "torch" else []
    if name != "onnxruntime" and (has_half or precision == "half"):
        offered.append("half")
    offered.append("float32")
    if precision != "auto" and precision not in offered:
        raise SenseError(
            f"the {name} engine has no {precision} for these weights on {device}; it has {', '.join(offered)}"
        )
    return name, offered[0] if precision == "auto" else precision
