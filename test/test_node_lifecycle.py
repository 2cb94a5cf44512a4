"""Starting and stopping, each with a process of its own."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("rclpy")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from ros_harness import Wire, next_stamp, pixels_of, points_of, running_node
from std_msgs.msg import String

from sense_ros.camera.sample import CALIBRATION, sample_pair
from sense_ros.nodes.client import camera_infos, image_message

LEFT, RIGHT = sample_pair()


def test_a_managed_node_on_sim_time_from_unconfigured_to_ctrl_c():
    with running_node(autostart=False, use_sim_time=True, resolution=96) as node, Wire(node) as wire:

        def change(label):
            return wire.call(ChangeState, "change_state", transition=Transition(label=label)).success

        assert wire.call(GetState, "get_state").current_state.label == "unconfigured"
        query = wire.advertise("sense/query", String)
        wire.wait_for(query.get_subscription_count, "the query's subscriber")
        query.publish(String(data="motorcycle"))

        wire.set(weights="/no/such.safetensors")
        assert not change("configure") and "does not exist" in node.log
        wire.set(weights="default")
        assert change("configure") and change("activate")
        assert wire.names() == ["motorcycle"]

        # 2D goes on without CameraInfo; one message of it, stamped 0, switches 3D on.
        clouds = wire.heard("points")
        assert wire.segment(LEFT, RIGHT, "label") and not clouds
        wire.status("no CameraInfo on", lambda: wire.send_pair(LEFT, RIGHT, next_stamp()))
        for side, info in zip(("left", "right"), camera_infos(CALIBRATION), strict=True):
            publisher = wire.advertise(f"{side}/camera_info", type(info))
            wire.wait_for(publisher.get_subscription_count, "the CameraInfo's subscriber")
            publisher.publish(info)
        assert wire.segment(LEFT, RIGHT, "points", "markers", "disparity", "overlay")

        assert change("deactivate")
        wire.wait_for(lambda: not wire.node.count_subscribers(f"{node.namespace}/left/image_rect"), "no subscriber")
        forbidden = ChangeState.Request(transition=Transition(id=Transition.TRANSITION_CONFIGURE))
        manager = wire.node.create_client(ChangeState, "sense/change_state")
        wire.wait_for(manager.service_is_ready, "the service")
        manager.call_async(forbidden)
        wire.status("dropped a message or request")
        assert change("cleanup") and change("configure") and change("activate")
        assert wire.segment(LEFT, RIGHT, "label")

        logged = len(node.log)
        wire.send_pair(LEFT, RIGHT, next_stamp())
        for _ in range(2):
            node.process.send_signal(signal.SIGINT)
        assert node.process.wait(60) == 0 and "Traceback" not in node.log[logged:]


def test_the_node_on_default_settings_and_the_default_transport(monkeypatch):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    with running_node(base={}) as node, Wire(node) as wire:
        wire.ask("motorcycle", "floor")
        label, markers = wire.segment(LEFT, RIGHT, "label", "markers", calibration=CALIBRATION)
        assert (pixels_of(label)[270:340, 320:430] == 0).mean() > 0.9
        assert (pixels_of(label)[460:495, 50:450] == 1).mean() > 0.8
        assert any(marker.text.startswith("motorcycle 2.") for marker in markers.markers)
        assert wire.status()["frames_refused"] == "0" and "ERROR" not in node.log


def test_devlmatch_runs_beside_sense_on_the_left_image_and_gives_3d_with_depth():
    with (
        running_node(queries="floor") as sense,
        running_node(sense.namespace, model="devlmatch", queries="dog, motorcycle") as companion,
        Wire(sense) as stereo,
        Wire(companion) as mono,
    ):
        (label,) = mono.answer(lambda stamp: mono.send("left/image_rect", image_message(LEFT, stamp)), "label")
        assert (pixels_of(label)[270:340, 320:430] == 1).mean() > 0.9 and not (pixels_of(label) == 0).any()
        assert "monocular" not in mono.status()["message"]
        (mask,) = stereo.segment(LEFT, RIGHT, "mask")
        assert pixels_of(mask)[460:495, 50:450].mean() > 128

        def send_with_depth(stamp):
            mono.send_calibration(CALIBRATION)
            mono.send("left/image_rect", image_message(LEFT, stamp))
            mono.send("depth", image_message(np.full(LEFT.shape[:2], 2.5, np.float32), stamp, "32FC1"))

        (cloud,) = mono.answer(send_with_depth, "points")
        assert np.allclose(points_of(cloud)["z"], 2.5)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"treshold": 0.3}, "did you mean 'threshold'"),
        ({"threshold": 3}, "threshold"),
        ({"device": "cuda:99"}, "cuda"),
        ({"queries": ["road", 747]}, "same type"),
        ({"queries": True}, "in quotes"),
        ({"queries.vehicle": "car"}, "holds no mapping"),
    ],
)
def test_a_bad_start_is_one_line_and_a_failure(parameters, cause):
    with running_node(**parameters) as node:
        assert node.process.wait(120) == 1
        assert cause in node.log.splitlines()[-1] and "Traceback" not in node.log


def test_our_parameter_file_under_another_name_stops_the_start(tmp_path):
    (path := tmp_path / "p.yaml").write_text("sense:\n  ros__parameters:\n    queries: road\n")
    command = [sys.executable, "-m", "sense_ros.nodes.main", "sense", "--ros-args", "-r", "__ns:=/front"]
    node = subprocess.run([*command, "--params-file", path], capture_output=True, text=True, timeout=120)
    assert node.returncode == 1 and "change that key to /front/sense" in node.stderr.splitlines()[-1]


def test_the_demo_masks_the_motorcycle_with_a_query_latched_before_the_node_starts(tmp_path, monkeypatch):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    command = [sys.executable, "-m", "sense_ros", "demo", "--preset", "fast", "--threads", "1", "-o", tmp_path]
    demo = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert demo.returncode == 0 and "motorcycle 2." in demo.stdout, demo.stderr
    tinted = (np.array(Image.open(tmp_path / "overlay.png")) != LEFT).any(-1)
    assert tinted[270:340, 320:430].mean() > 0.9 > 0.1 > tinted[460:495, 50:450].mean()
