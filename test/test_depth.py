"""Depth of a known scene, as drivers send it, and the frames that TF puts it in."""

import contextlib
import struct
from itertools import groupby
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from bag_writer import camera_info, compressed, image, read_shots, stamp, text, tf, transform, write_bag
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rosbags import rosbag1

from sense_ros import SenseError
from sense_ros.camera.frame import Frame
from sense_ros.camera.images import decode_depth
from sense_ros.outputs.bag_messages import bag_message, output_typestore
from sense_ros.settings import Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

BODY_TO_OPTICAL = (-0.5, 0.5, -0.5, 0.5)
LEFT, WIDE = (160, 120, 150.0), (128, 72, 80.0)  # width, height, focal length
PICTURE = np.zeros((120, 160, 3), np.uint8)
TURN, PLACE = np.array([0.02, -0.06, 0.03]), (-0.08, 0.01, 0.0)
QUATERNION = (*np.sin(np.linalg.norm(TURN) / 2) * TURN / np.linalg.norm(TURN), np.cos(np.linalg.norm(TURN) / 2))
BARREL = np.array([-0.2, 0.03, 0, 0, 0])


def matrix(width, height, focal):
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def scene(camera, turn=(0, 0, 0), place=(0, 0, 0), distortion=None):
    """The depth of a slanted wall behind a board, for a camera at that pose in the left one's frame."""
    pixels = np.indices(camera[:2], np.float64).T.reshape(-1, 1, 2).copy()
    rays = np.insert(cv2.undistortPoints(pixels, matrix(*camera), distortion)[:, 0], 2, 1, axis=1)
    rays = rays @ cv2.Rodrigues(np.array(turn, float))[0].T
    wall, board = (3 - np.dot(place, (-0.8, 0, 1))) / (rays @ (-0.8, 0, 1)), (1 - place[2]) / rays[:, 2]
    on_board = (np.abs(place + rays * board[:, None])[:, :2] < 0.2).all(1)
    return np.where(on_board, board, wall).reshape(camera[1::-1]).astype(np.float32)


def info(topic, camera, frame, **others):
    k = matrix(*camera)
    return camera_info(topic, stamp(0), np.insert(k, 3, 0, 1).ravel(), camera[1::-1], frame, k=k.ravel(), **others)


def rgbd(depth, frame="colour", **lens):
    return [
        info("/c/color/camera_info", LEFT, "colour", **lens),
        image("/c/color/image", stamp(0), PICTURE, frame="colour"),
        image("/c/depth/image", stamp(0), depth, "32FC1", frame),
    ]


def matched(path, **chosen):
    (shot,) = read_shots(path, **chosen)[1]
    return Sight(shot.decode(), Rig(Settings.of(chosen), "cpu")).match


def assert_true_depth(depth, truth=None):
    known = np.isfinite(depth)
    assert known.mean() > 0.85
    assert (np.abs(depth / (scene(LEFT) if truth is None else truth) - 1)[known] < 0.015).mean() > 0.97


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
@pytest.mark.parametrize("distortion", [None, BARREL])
def test_depth_of_another_camera_is_registered(tmp_path, topic, distortion):
    entries = rgbd(scene(WIDE, TURN, PLACE, distortion), "/own")
    entries += [info("/c/depth/camera_info", WIDE, "own", d=distortion)]
    entries += [tf(("body", "colour", (0, 1, 0), BODY_TO_OPTICAL), ("colour", "own", PLACE, QUATERNION), topic=topic)]
    found = matched(write_bag(tmp_path / "bag", entries), rectify=distortion is not None)
    assert_true_depth(found.geometry.depth)
    assert found.warnings == ()


def test_depth_of_another_shape_in_the_same_frame_needs_only_its_camera_info(tmp_path):
    entries = [*rgbd(scene(WIDE)), info("/c/depth/camera_info", WIDE, "colour")]
    assert_true_depth(matched(write_bag(tmp_path / "bag", entries)).geometry.depth)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (rgbd(scene(WIDE)), "128x72 and the image 160x120"),
        ([*rgbd(scene(WIDE), "own"), info("/c/depth/camera_info", WIDE, "own")], "needs a transform"),
        ([*rgbd(scene(LEFT), "own"), tf(("colour", "own", PLACE))], "depth's own CameraInfo"),
        ([*rgbd(scene(WIDE), "own"), tf(("a", "own"), ("own", "a"))], "needs a transform"),
        (rgbd(1000 * scene(LEFT)), "not millimetres"),
    ],
)
def test_depth_that_cannot_be_placed_gives_no_points_and_the_reason(tmp_path, entries, cause):
    found = matched(write_bag(tmp_path / "bag", entries), matcher="depth")
    assert found.geometry.depth is None and cause in found.warnings[0]


def test_aligned_depth_is_rectified_with_its_image(tmp_path):
    entries = rgbd(scene(LEFT, TURN, distortion=BARREL), d=BARREL, r=cv2.Rodrigues(TURN)[0].ravel())
    assert_true_depth(matched(write_bag(tmp_path / "bag", entries), rectify=True).geometry.depth)


def test_every_mark_for_no_reading_is_unknown():
    for encoding, values in (("16UC1", np.uint16([[0, 65535, 2500]])), ("16SC1", np.int16([[-1, 32767, 2500]]))):
        message = bag_message(*image("", 0, values, encoding)[2:])
        np.testing.assert_array_equal(decode_depth(message), [[np.nan, np.nan, 2.5]])
    marks = np.float32([[0, -1, np.nan, np.inf, -np.inf, 65.535, 65504, 3.4e38, 80, 2.5]])
    found = Sight(Frame(PICTURE[:1, :10], depth=marks), Rig(Settings.of({}), "cpu")).match
    np.testing.assert_array_equal(found.geometry.depth, [[np.nan] * 8 + [80, 2.5]])


def rvl(values):
    numbers, last = [0] if values.flat[0] else [], 0
    for is_filled, run in groupby(values.ravel().tolist(), bool):
        numbers.append(len(run := list(run)))
        for value in run if is_filled else ():
            numbers.append((value - last) << 1 ^ (value - last) >> 31)
            last = value
    digits = ""
    for number in numbers + [0] * (not values.flat[-1]):
        while number > 7:
            digits, number = f"{digits}{number & 7 | 8:x}", number >> 3
        digits += str(number)
    words = np.frombuffer(bytes.fromhex(digits + "0" * (-len(digits) % 8)), ">u4")
    return struct.pack("<iffII", 0, 6000, -100, *values.shape[::-1]) + words.astype("<u4").tobytes()


@given(arrays(np.uint16, (5, 9), elements=st.just(0) | st.integers(1, 65534)), st.integers(1, 30))
def test_rvl_gives_what_was_packed_and_refuses_a_part(values, cut):
    known = np.where(values > 0, values, np.nan)
    for encoding, expected in (("16UC1", known / 1000), ("32FC1", 6000 / (known + 100))):
        message = SimpleNamespace(format=f"{encoding}; compressedDepth rvl", data=rvl(values))
        np.testing.assert_allclose(decode_depth(message), expected, rtol=1e-6)
    with pytest.raises(SenseError, match="cut short"):
        decode_depth(SimpleNamespace(format=message.format, data=message.data[: max(len(message.data) - cut, 0)]))


@given(st.binary(max_size=60))
def test_any_rvl_is_decoded_or_refused(data):
    message = SimpleNamespace(format="16UC1; compressedDepth rvl", data=struct.pack("<iffII", 0, 0, 0, 3, 2) + data)
    with contextlib.suppress(SenseError):
        assert decode_depth(message).shape == (2, 3)


def test_a_simulators_body_frame_gives_way_to_the_optical_one_or_is_questioned(tmp_path):
    mounted = ("base_link", "colour", (0.2, 0, 0.5))
    tree = tf(mounted, ("colour", "lens", (0, 0, 0), BODY_TO_OPTICAL))
    (shot,) = read_shots(write_bag(tmp_path / "both", [*rgbd(scene(LEFT)), tree]))[1]
    assert (shot.header.frame_id, shot.warnings, shot.depth_camera) == ("lens", (), None)
    assert "'colour' has z up" in matched(write_bag(tmp_path / "one", [*rgbd(scene(LEFT)), tf(mounted)])).warnings[0]


@pytest.mark.parametrize(("quaternion", "baseline"), [((0, 0, 0, 1), 0.07), (QUATERNION, 0)])
def test_tf_gives_the_baseline_of_parallel_cameras_whose_tx_is_zero(tmp_path, quaternion, baseline):
    entries = [tf(("left", "right", (0.07, 0, 0), quaternion))]
    for side in ("left", "right"):
        entries += [info(f"/{side}/camera_info", LEFT, side), image(f"/{side}/image", stamp(0), PICTURE, frame=side)]
    assert read_shots(write_bag(tmp_path / "bag", entries))[1][0].calibration.baseline == pytest.approx(baseline)


@pytest.mark.parametrize("version", ["0", "1"])
def test_a_recording_of_the_realsense_sdk(tmp_path, version):
    colour, depth, store = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0", output_typestore()
    option = 0.00025 if version == "0" else 0.001
    entries = [
        ("/file_version", 1, "std_msgs/msg/UInt32", {"data": 3}),
        ("/device_0/sensor_0/option/Depth_Units/value", 1, "std_msgs/msg/Float32", {"data": option}),
        (f"{depth}/tf/0", 1, "geometry_msgs/msg/Transform", transform()),
        # From the depth's frame into the colour's; the SDK writes the quaternion of the transposed matrix.
        (
            f"{colour}/tf/0",
            1,
            "geometry_msgs/msg/Transform",
            transform(PLACE, np.multiply(QUATERNION, (-1, -1, -1, 1))),
        ),
    ]
    for stream, camera in ((colour, LEFT), (depth, WIDE)):
        entries.append(camera_info(f"{stream}/info/camera_info", 1, None, camera[1::-1], "", k=matrix(*camera).ravel()))
    entries += [
        image(f"{colour}/image/data", stamp(0), PICTURE, frame=version),
        image(f"{depth}/image/data", stamp(0), np.uint16(4000 * scene(WIDE, TURN, PLACE)), "mono16", version),
    ]
    with rosbag1.Writer(tmp_path / "sdk.bag") as writer:
        for topic, time, kind, fields in entries:
            data = bytes(store.cdr_to_ros1(store.serialize_cdr(bag_message(kind, fields), kind), kind))
            unit = struct.pack("<f", 0.00025 * (depth in topic)) if version == "1" and "image" in topic else b""
            writer.write(writer.add_connection(topic, kind, typestore=store), time, data + unit)
    assert_true_depth(matched(tmp_path / "sdk.bag").geometry.depth)


def realsense_db3(is_compressed=False):
    colour, depth = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    counts = np.uint16(4000 * scene(WIDE, TURN, PLACE))
    by_columns = ",".join(f"{value:f}" for value in cv2.Rodrigues(TURN)[0].T.flat)
    entries = [
        ("/file_version", 0, "std_msgs/msg/UInt32", {"data": 4}),
        text("/device_0/sensor_0/option/Depth_Units/value", 0, "0.000250"),
        text(f"{depth}/tf/ref_0", 0, "rotation=1,0,0,0,1,0,0,0,1;translation=0,0,0"),
        text(f"{colour}/tf/ref_0", 0, f"rotation={by_columns};translation={','.join(map(str, PLACE))}"),
    ]
    for stream, (width, height, focal) in ((colour, LEFT), (depth, WIDE)):
        lens = f"fx={focal};ppx={(width - 1) / 2};fy={focal};ppy={(height - 1) / 2};model=Brown Conrady"
        entries.append(text(f"{stream}/camera_info", 0, f"width={width};height={height};{lens};coeffs=0,0,0,0,0"))
    # The colour arrives 25 ms after the depth that was taken with it.
    for stream, time, pixels, encoding in ((depth, 1000, counts, "mono16"), (colour, 25_001_000, PICTURE, "rgb8")):
        topic, png = f"{stream}/image/data", cv2.imencode(".png", pixels)[1].tobytes()
        if not is_compressed:
            entries.append(image(topic, time, pixels, encoding))
        elif stream == depth:
            entries.append(compressed(f"{topic}/compressedDepth", time, bytes(12) + png, "16UC1; compressedDepth png"))
        else:
            entries.append(compressed(f"{topic}/compressed", time, png, "rgb8; png compressed bgr8"))
        entries.append(text(f"{stream}/image/metadata", time, "Frame number=1;timestamp=1700000000000.250000;"))
    return entries


@pytest.mark.parametrize("is_compressed", [False, True])
def test_the_realsense_sdks_db3_whose_calibration_and_times_are_text(tmp_path, is_compressed):
    (path,) = write_bag(tmp_path / "sdk", realsense_db3(is_compressed), "sqlite3").glob("*.db3")
    assert_true_depth(matched(path).geometry.depth)


@settings(max_examples=40)
@given(st.data(), st.integers(0, 9), st.text("=;,-019.e", max_size=4))
def test_any_damaged_text_of_the_realsense_sdk_is_read_or_refused(tmp_path_factory, data, length, junk):
    entries = realsense_db3()
    fields = data.draw(st.sampled_from([fields for *_, kind, fields in entries if kind.endswith("String")]))
    start = data.draw(st.integers(0, len(fields["data"])))
    fields["data"] = fields["data"][:start] + junk + fields["data"][start + length :]
    with contextlib.suppress(SenseError):
        shots = read_shots(write_bag(tmp_path_factory.mktemp("sdk") / "bag", entries), lambda _: None)[1]
        assert all(shot.decode().left.shape == PICTURE.shape for shot in shots)
