"""Finding a camera by what its topics carry."""

import numpy as np
import pytest
from bag_writer import camera_info, compressed, image, read_shots, stamp, write_bag
from cv2 import imencode

from sense_ros import SenseError
from sense_ros.camera.topics import Topics

PIXELS = {"rgb8": np.zeros((4, 6, 3), np.uint8), "mono8": np.zeros((4, 6), np.uint8), "32FC1": np.ones((4, 6), "f4")}
PIXELS |= dict.fromkeys(("16UC1", "mono16"), np.ones((4, 6), np.uint16))


def bag(folder, described):
    """Each topic is `name:encoding:frame`. The encoding of a CameraInfo is its Tx, and a `+` delays a topic."""
    entries = []
    for topic, kind, frame in (one.split(":") for one in described.split()):
        time = stamp(0) + frame.endswith("+") * 30_000_000
        if kind in PIXELS:
            entries.append(image(topic, time, PIXELS[kind], kind, frame.rstrip("+")))
        elif kind == "jpeg":
            entries.append(compressed(topic, time, imencode(".jpg", PIXELS["rgb8"])[1].tobytes(), kind, frame))
        else:
            entries.append(camera_info(topic, time, [5, 0, 3, float(kind), 0, 5, 2, 0, 0, 0, 1, 0], (4, 6), frame))
    return write_bag(folder / "bag", entries)


@pytest.mark.parametrize(
    ("described", "matcher", "expected"),
    [
        ("/usb/image_raw:rgb8:a /usb/image_raw/compressed:jpeg:a", "auto", Topics("/usb/image_raw")),
        ("/CAM/LEFT/Image:mono8:l /CAM/RIGHT/Image:mono8:r", "auto", Topics("/CAM/LEFT/Image", "/CAM/RIGHT/Image")),
        ("/left/image:rgb8:l /right/image/compressed:jpeg:r", "auto", Topics("/left/image", "/right/image/compressed")),
        ("/left/image:16UC1:l /right/image:16UC1:r", "auto", Topics("/left/image", "/right/image")),
        (
            "/droite/image:rgb8:d /gauche/image:rgb8:g /x/eins:0:g /x/zwei:-0.5:d",
            "auto",
            Topics("/gauche/image", "/droite/image", left_info="/x/eins", right_info="/x/zwei"),
        ),
        (
            "/oak/rgb/image_raw:rgb8:c /oak/rgb/preview/image_raw:rgb8:c /oak/stereo/image_raw:16UC1:c "
            "/oak/left/image_raw:mono8:l /oak/right/image_raw:mono8:r",
            "depth",
            Topics("/oak/rgb/image_raw", depth="/oak/stereo/image_raw"),
        ),
        (
            "/c/color/image_raw:rgb8:c /c/infra1/image_rect_raw:mono8:d /c/infra2/image_rect_raw:mono8:i "
            "/c/depth/image_rect_raw:16UC1:d /c/aligned_depth_to_color/image_raw:16UC1:c",
            "depth",
            Topics("/c/color/image_raw", depth="/c/aligned_depth_to_color/image_raw"),
        ),
        (
            "/zed/left/image:rgb8:l /zed/right/image:rgb8:r /zed/rgb/image:rgb8:l /zed/depth/image:32FC1:l",
            "depth",
            Topics("/zed/rgb/image", depth="/zed/depth/image"),
        ),
        ("/k/bild:rgb8:c /k/tiefe:mono16:c", "depth", Topics("/k/bild", depth="/k/tiefe")),
        ("/k/bild:rgb8:c /k/tiefe:32FC1:c /k/confidence:32FC1:c", "auto", Topics("/k/bild", depth="/k/tiefe")),
        ("/k/bild:rgb8:c /k/tiefe:32FC1:c+", "auto", Topics("/k/bild")),
        ("/k/rgb/image:rgb8:c /k/ir/image:16UC1:i", "auto", Topics("/k/rgb/image")),
        (
            "/depth_camera/image_raw:rgb8:c /depth_camera/depth/image_raw:32FC1:c",
            "depth",
            Topics("/depth_camera/image_raw", depth="/depth_camera/depth/image_raw"),
        ),
    ],
)
def test_the_camera_is_found(tmp_path, described, matcher, expected):
    topics, shots = read_shots(bag(tmp_path, described), matcher=matcher)
    assert (topics, len(shots)) == (expected, 1)


@pytest.mark.parametrize(
    "described",
    [
        "/front/image_rect:rgb8:f /rear/image_raw:rgb8:r",
        "/front/image:rgb8:camera /rear/image/compressed:jpeg:camera",
        "/robot/front/image:rgb8:camera /robot/rear/image:mono8:camera",
        "/front/left:mono8:a /front/right:mono8:b /rear/left_color:rgb8:c /rear/right_color:rgb8:d",
    ],
)
def test_two_cameras_are_listed(tmp_path, described):
    with pytest.raises(SenseError, match=r"several cameras fit.*/front.*/rear"):
        read_shots(bag(tmp_path, described))


def test_a_chosen_camera_gets_its_own_depth(tmp_path):
    path = bag(tmp_path, "/a/image/compressed:jpeg:a /a/range:16UC1:a /b/image:rgb8:b /b/range:16UC1:b")
    assert read_shots(path, given=Topics("a/image"), matcher="depth")[0] == Topics(
        "/a/image/compressed", depth="/a/range"
    )


def test_depth_is_not_taken_from_its_jpeg_nor_pictures_from_a_transport_that_lost_most(tmp_path):
    jpeg, png = imencode(".jpg", PIXELS["rgb8"])[1].tobytes(), imencode(".png", PIXELS["16UC1"])[1].tobytes()
    entries = [image("/c/image", stamp(0), PIXELS["rgb8"])]
    for time in map(stamp, range(3)):
        entries += [
            compressed("/c/image/compressed", time, jpeg, "rgb8; jpeg compressed bgr8"),
            compressed("/c/image/compressedDepth", time, b"", "rgb8; compressedDepth png"),
            compressed("/c/depth/compressed", time, jpeg, "16UC1; jpeg compressed mono8"),
            compressed("/c/depth/compressedDepth", time, bytes(12) + png, "16UC1; compressedDepth png"),
        ]
    topics, shots = read_shots(write_bag(tmp_path / "bag", entries))
    assert (topics, len(shots)) == (Topics("/c/image/compressed", depth="/c/depth/compressedDepth"), 3)
