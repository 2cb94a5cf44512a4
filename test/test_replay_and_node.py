import threading
import time

import numpy as np
import pytest
from bag_writer import camera_info, image, stamp, write_bag
from PIL import Image

from sense_ros.camera.bags import open_bag
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.catalogue import Catalogue
from sense_ros.camera.sample import CALIBRATION, sample_pair
from sense_ros.camera.topics import NODE_TOPICS, Topics, find_topics
from sense_ros.cli.main import main
from sense_ros.settings import Settings

rclpy = pytest.importorskip("rclpy")
from ros_harness import LIGHT, Wire, pixels_of, running_node  # noqa: E402

SIDES = ("left", "right")


def parameters_as_ros_reads_them(path):
    with rclpy.Context() as context:
        node = rclpy.create_node(
            "sense",
            context=context,
            cli_args=["--ros-args", "--params-file", str(path)],
            automatically_declare_parameters_from_overrides=True,
        )
        values = {name: parameter.value for name, parameter in node.get_parameters_by_prefix("").items()}
        node.destroy_node()
    return values


def test_the_node_with_a_replays_parameter_file_gives_the_replays_labels(public_data, tmp_path):
    folder = public_data / "sequence"
    pairs = [[np.array(Image.open(folder / side / f"{n:06}.jpg").convert("L")) for side in SIDES] for n in (1, 7, 13)]
    entries = [
        camera_info(f"/{side}/camera_info", stamp(0), projection, pairs[0][0].shape)
        for side, projection in zip(SIDES, np.loadtxt(folder / "calib.txt"), strict=True)
    ]
    for frame, pair in enumerate(pairs):
        entries += [image(f"/{side}/image_rect", stamp(frame), view) for side, view in zip(SIDES, pair, strict=True)]
    path, output = write_bag(tmp_path / "drive", entries), tmp_path / "out"
    settings = {**LIGHT, "queries": '["road", "car", "tree, green"]', "max_range": 30, "threshold": 0.3}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    assert main(["replay", str(path), "-o", str(output), "--outputs", "label", *flags]) == 0
    with open_bag(output / "bag") as bag:
        replayed = [pixels_of(bag.message(record)) for record in bag.records(["/sense/label"])]

    calibration = Calibration.from_files(folder / "calib.txt")
    with running_node(**parameters_as_ros_reads_them(output / "params.yaml")) as running, Wire(running) as wire:
        for pair, expected in zip(pairs, replayed, strict=True):
            (label,) = wire.segment(*(np.dstack([view] * 3) for view in pair), "label", calibration=calibration)
            assert len(np.unique(expected)) > 2
            assert np.array_equal(pixels_of(label), expected)


@pytest.fixture(scope="module")
def idle_node():
    with running_node() as running:
        yield running


@pytest.mark.parametrize(
    ("published", "settings", "partners"),
    [
        (["right", "disparity", "depth"], {}, ["right"]),
        (["disparity", "depth"], {}, ["disparity"]),
        (["depth"], {}, ["depth"]),
        ([], {}, []),
        (["right", "depth"], {"matcher": "depth"}, ["depth"]),
        (["right", "disparity"], {"matcher": "disparity", "right_scale": 0.5}, ["right", "disparity"]),
        (["right", "depth"], {"matcher": "none"}, []),
    ],
)
def test_node_replay_and_doctor_choose_the_same_inputs(idle_node, tmp_path, published, settings, partners):
    from stereo_msgs.msg import DisparityImage

    from sense_ros.nodes.client import Client, image_message
    from sense_ros.nodes.survey import survey

    names = {role: f"{idle_node.namespace}/{topic}" for role, topic in NODE_TOPICS.used.items()}
    expected, checked = ", ".join(names[role] for role in ("left", *partners)), Settings.of({**LIGHT, **settings})
    left, right = sample_pair((96, 64))
    pictures = {"left": (left, "rgb8"), "right": (right, "rgb8")}
    pictures |= dict.fromkeys(("depth", "disparity"), (np.full((64, 96), 2, np.float32), "32FC1"))
    roles, done = ["left", *published], threading.Event()

    entries = [image(names[role], stamp(0), *pictures[role]) for role in roles if role != "disparity"]
    entries += [(names["disparity"], stamp(0), "stereo_msgs/msg/DisparityImage", {})] * ("disparity" in roles)
    with open_bag(write_bag(tmp_path / "drive", entries)) as bag:
        found = find_topics(Catalogue(bag.types, bag), Topics(), [checked])
    assert ", ".join(found.used[role] for role in ("left", *found.partners)) == expected

    def play(camera):
        while not done.wait(0.1):
            camera.send_calibration(CALIBRATION)
            now = time.time_ns()
            for role in roles:
                message = image_message(pictures[role][0], now, pictures[role][1])
                wrapped = DisparityImage(header=message.header, image=message) if role == "disparity" else message
                camera.send(names[role], wrapped)

    with Client(idle_node.namespace) as camera, Wire(idle_node) as wire:
        (player := threading.Thread(target=play, args=[camera])).start()
        try:
            wire.set(**{"matcher": "auto", **settings})
            wire.wait_for(lambda: wire.status().get("inputs") == expected, f"the node on {expected}")
            # A busy machine needs a longer listen.
            surveys = (survey(Topics(names["left"]), seconds, checked)[0] for seconds in (3, 10, 30))
            assert any(heard.values()["inputs"] == expected for heard in surveys)
        finally:
            done.set()
            player.join()
