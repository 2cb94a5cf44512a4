import os
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest
import torch

from sense_ros.camera.sample import CALIBRATION, sample_pair
from sense_ros.camera.topics import Topics
from sense_ros.cli.checks import installation
from sense_ros.cli.main import main
from sense_ros.settings import Settings

LEFT, RIGHT = sample_pair()


def doctor(*arguments, **environment):
    command = [sys.executable, "-m", "sense_ros", "doctor", "--preset", "fast", "--threads", "1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment}, check=False)


def test_after_a_prefetch_the_model_runs_offline():
    assert doctor("--prefetch", "--engine", "torch", "--size", "64x64").returncode == 0
    offline = doctor("--size", "64x64")
    assert offline.returncode == 0 and "run offline" in offline.stdout


def test_missing_weights_are_an_error_with_its_fix_and_no_download(tmp_path):
    found = doctor(HF_HUB_CACHE=str(tmp_path))
    assert (
        found.returncode == 1
        and "sense doctor --prefetch" in found.stdout
        and not list(tmp_path.rglob("*.safetensors"))
    )


def test_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SENSE_ROS_CACHE", str(tmp_path / "file" / "cache"))
    assert installation.check_cache().level == "error" and "SENSE_ROS_CACHE" in installation.check_cache().fix


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch without CUDA")
def test_a_jetson_without_cuda(tmp_path, monkeypatch):
    monkeypatch.setattr(installation, "JETSON_RELEASE", tmp_path)
    assert "JetPack" in installation.check_gpu().fix


def test_a_node_script_that_ignores_the_venv(tmp_path, monkeypatch):
    script = tmp_path / "lib" / "sense_ros" / "sense_node"
    script.parent.mkdir(parents=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    script.write_text(f"#!{sys.executable}\n")
    assert not list(installation.check_node_script())
    (tmp_path / "python3").touch()
    script.write_text(f"#!{tmp_path}/python3\n")
    assert "-m colcon build" in next(installation.check_node_script()).fix


@pytest.mark.parametrize(("arguments", "cause"), [(["--size", "big"], "1280x720"), (["--right", "/r"], "--left")])
def test_a_mistake_is_one_line(arguments, cause, capsys):
    assert main(["doctor", *arguments]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({}, [("ok", "baseline 0.193 m")]),
        ({"offset": 40_000_000}, [("error", "ms apart")]),
        ({"encoding": "h264", "lossy": True}, [("error", "'h264' is not supported"), ("warning", "best-effort")]),
        ({"baseline": 193, "behind": 60 * 10**9}, [("error", "millimetres"), ("warning", "off this clock")]),
        ({"right": "elsewhere"}, [("error", "right/image_rect: nobody publishes it")]),
    ],
)
def test_a_cameras_faults_are_named(fault, expected):
    pytest.importorskip("rclpy")
    from rclpy.qos import qos_profile_sensor_data
    from ros_harness import new_namespace

    from sense_ros.cli.checks.topics import check_topics
    from sense_ros.nodes.client import Client, image_message

    namespace, done = new_namespace(), threading.Event()
    qos = qos_profile_sensor_data if fault.get("lossy") else 5

    def play(camera):
        while not done.wait(0.1):
            stamp = time.time_ns() // 10**8 * 10**8 - fault.get("behind", 0)
            camera.send_calibration(replace(CALIBRATION, baseline=fault.get("baseline", CALIBRATION.baseline)))
            camera.send("left/image_rect", image_message(LEFT, stamp, fault.get("encoding", "rgb8")), qos)
            camera.send(
                fault.get("right", "right/image_rect"), image_message(RIGHT, stamp + fault.get("offset", 0)), qos
            )

    def is_named(findings):
        return all(any(level == one.level and text in one.text for one in findings) for level, text in expected)

    topics = Topics(*(f"{namespace}/{side}/image_rect" for side in ("left", "right")))
    with Client(namespace) as camera:
        (player := threading.Thread(target=play, args=[camera])).start()
        try:
            # A busy machine needs a longer listen.
            for seconds in (1, 5, 20):
                if is_named(findings := list(check_topics(topics, seconds, Settings.of({"preset": "fast"})))):
                    break
        finally:
            done.set()
            player.join()
    assert is_named(findings), findings
    assert all(finding.fix for finding in findings if finding.level != "ok")
