"""One sense_node process, fed over real DDS. Each test is a camera that comes and goes."""

import itertools
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image as Picture

pytest.importorskip("rclpy")

from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.qos import HistoryPolicy, QoSProfile, ReliabilityPolicy
from ros_harness import Wire, next_stamp, pixels_of, points_of, running_node
from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_msgs.msg import String
from stereo_msgs.msg import DisparityImage

from sense_ros.camera.calibration import Calibration
from sense_ros.camera.images import decode_disparity
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.camera.sample import CALIBRATION, sample_pair
from sense_ros.nodes.client import camera_infos, image_message
from sense_ros.nodes.parameters import FIELDS
from sense_ros.nodes.subscriptions import LATCHED
from sense_ros.outputs.messages import FRAME_OUTPUTS

LEFT, RIGHT = sample_pair()
SMALL_LEFT, SMALL_RIGHT = sample_pair((186, 126))
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
VIEWS = ("left/image_rect", "right/image_rect")
ENGINE, FLOOR = np.s_[270:340, 320:430], np.s_[460:495, 50:450]


@pytest.fixture(scope="module")
def node():
    # A low resolution, for the many tests that look at the plumbing and not at the masks.
    with running_node(resolution=96, silence_timeout=0.5, queries="motorcycle") as running:
        yield running
        running.process.send_signal(signal.SIGINT)
        assert running.process.wait(60) == 0
        assert "Traceback" not in running.log


@pytest.fixture
def wire(node):
    with Wire(node) as wire:
        wire.ask("motorcycle")
        yield wire


def send_small(wire):
    return lambda stamp=None: wire.send_pair(SMALL_LEFT, SMALL_RIGHT, stamp or next_stamp())


def subscribers_of(wire, topic):
    return wire.node.get_subscriptions_info_by_topic(wire.node.resolve_topic_name(topic))


def parameter(wire, name):
    return wire.call(GetParameters, "get_parameters", names=[name]).values[0]


def true_depth(motorcycle):
    return CALIBRATION.fx * CALIBRATION.baseline / (motorcycle[2] - CALIBRATION.cx_offset).astype(np.float32)


def depth_error(cloud, truth):
    return np.nanmedian(np.abs(points_of(cloud)["z"] / np.where(truth > 0, truth, np.nan) - 1))


def test_each_mask_lies_on_its_object_and_carries_the_left_header(wire):
    wire.set(resolution="preset")
    mask, label, confidence, overlay = wire.segment(LEFT, RIGHT, "mask", "label", "confidence", "overlay")
    assert pixels_of(mask)[ENGINE].mean() > 230 and pixels_of(mask)[FLOOR].mean() < 25
    assert np.array_equal(pixels_of(label), 255 - pixels_of(mask))
    assert pixels_of(confidence)[ENGINE].mean() > 128 > pixels_of(confidence)[FLOOR].mean()
    for image in (mask, label, confidence, overlay):
        assert (image.header.frame_id, image.height, image.width) == ("left_optical", *LEFT.shape[:2])
    assert overlay.encoding == "rgb8"

    wire.ask("concrete floor")
    (mask,) = wire.segment(LEFT, RIGHT, "mask")
    assert pixels_of(mask)[ENGINE].mean() < 25 and pixels_of(mask)[FLOOR].mean() > 128


def test_the_cloud_meets_nav2s_contract_and_markers_give_the_distance(wire, motorcycle):
    wire.set(resolution="preset")
    outputs = ("points", "label", "disparity", "markers")
    cloud, label, disparity, markers = wire.segment(LEFT, RIGHT, *outputs, calibration=CALIBRATION)
    points = points_of(cloud)
    assert points.dtype.names == ("x", "y", "z", "rgb", "label") and points["z"].dtype == np.float32
    assert cloud.header == label.header and label.encoding == "mono8" and not cloud.is_dense
    assert np.array_equal(points["label"], pixels_of(label))
    assert np.array_equal(points["rgb"].copy().view(np.uint8).reshape(500, 741, 4)[..., 2::-1], LEFT)
    assert depth_error(cloud, true_depth(motorcycle)) < 0.03
    np.testing.assert_allclose(disparity.f * disparity.t / decode_disparity(disparity), points["z"], rtol=1e-4)
    assert any(marker.text.startswith("motorcycle 2.") for marker in markers.markers)

    wire.set(max_range=1.5)
    label, markers = wire.segment(LEFT, RIGHT, "label", "markers")
    assert np.array_equal(pixels_of(label), np.where(points["z"] > 1.5, 255, points["label"]))
    assert not any("motorcycle 2." in marker.text for marker in markers.markers)


def test_kitti_cars_get_their_true_depth(wire, public_data):
    folder, errors = public_data / "kitti2015" / "training", []
    rig = Calibration(fx=721.54, cx=609.56, cy=172.85, baseline=0.5327, size=(1242, 375))
    wire.set(matcher_width=640)  # the default preset's
    for path in sorted((folder / "disp_noc_0").glob("*.png")):
        left, right, ids = (
            np.array(Picture.open(folder / name / path.name)) for name in ("image_2", "image_3", "semantic")
        )
        if left.shape[1::-1] == rig.size:
            disparity = np.array(Picture.open(path)) / 256
            cars = (ids == 26) & (disparity > 0)
            (cloud,) = wire.segment(left, right, "points", calibration=rig)
            errors.extend(np.abs(points_of(cloud)["z"][cars] * disparity[cars] / (rig.fx * rig.baseline) - 1))
    published = np.array(errors)[np.isfinite(errors)]
    assert len(published) >= 0.7 * len(errors) and (published < 0.1).mean() >= 0.9


def test_qos_follows_a_camera_that_restarts_as_best_effort_and_back(wire):
    left, right = sample_pair((2048, 1024))
    for qos in (BEST_EFFORT, QoSProfile(depth=5), BEST_EFFORT):
        for topic in VIEWS:
            wire.advertise(topic, Image, qos)
        wire.wait_for(
            lambda qos=qos: [s.qos_profile.reliability for s in subscribers_of(wire, VIEWS[0])] == [qos.reliability],
            "a subscription that matches",
        )
        assert wire.segment(left, right, "label")[0].width == 2048


def test_frames_that_are_lost_on_the_way_in_are_reported(wire, node):
    # A driver on the default transport, whose segment is too small for every other frame.
    driver = """
import sys, time, numpy, rclpy, rclpy.qos, sensor_msgs.msg
from sense_ros.nodes.client import image_message
rclpy.init()
node = rclpy.create_node("driver")
publisher = node.create_publisher(sensor_msgs.msg.Image, sys.argv[1], rclpy.qos.qos_profile_sensor_data)
while True:
    for side in (32, 3000):
        publisher.publish(image_message(numpy.zeros((side, side, 3), "uint8"), time.time_ns()))
        time.sleep(0.1)
"""
    environment = {name: value for name, value in os.environ.items() if name != "FASTRTPS_DEFAULT_PROFILES_FILE"}
    with subprocess.Popen([sys.executable, "-c", driver, f"{node.namespace}/{VIEWS[0]}"], env=environment) as process:
        try:
            status = wire.status(f"{VIEWS[0]} are lost on the way")
        finally:
            process.send_signal(signal.SIGINT)
    assert status["level"] == 1 and int(status["messages_lost"]) > 0
    wire.wait_for(lambda: "lost on the way" not in wire.status()["message"], "the warning's end")


@pytest.mark.parametrize("qos", [BEST_EFFORT, QoSProfile(depth=5)])
def test_what_was_sent_before_the_node_listened_is_not_lost(wire, qos):
    wire.set(matcher="none")
    wire.wait_for(lambda: not subscribers_of(wire, VIEWS[1]), "no subscriber on the right")
    for topic in VIEWS:
        wire.advertise(topic, Image, qos)
    before = wire.status()["messages_lost"]
    for _ in range(20):
        wire.send(VIEWS[1], image_message(SMALL_RIGHT, next_stamp()))
    wire.set(matcher="sgbm")
    assert wire.segment(SMALL_LEFT, SMALL_RIGHT, "label")
    assert wire.status()["messages_lost"] == before


def test_a_16_bit_camera_keeps_its_scale_when_the_scene_darkens(wire):
    wire.set(matcher="none", threshold=1)
    grey = SMALL_LEFT[..., 1].astype(np.uint16)

    def shown(shift):
        (overlay,) = wire.answer(lambda at: wire.send(VIEWS[0], image_message(grey << shift, at, "mono16")), "overlay")
        return pixels_of(overlay)[..., 0]

    assert np.array_equal(shown(4), grey) and np.array_equal(shown(2), grey >> 2)


def test_a_parameter_overrides_the_qos_and_the_mismatch_is_explained(wire):
    wire.set(reliability="reliable")
    for topic in VIEWS:
        wire.advertise(topic, Image, BEST_EFFORT)
    assert "left/image_rect" in wire.status("asks for reliable", send_small(wire))["message"]


def test_outputs_are_reliable_and_shallow_and_a_stuck_subscriber_stalls_nothing(wire, node):
    for name in FRAME_OUTPUTS:
        topic = f"{node.namespace}/sense/{name}"
        (offer,) = wire.wait_for(lambda topic=topic: wire.node.get_publishers_info_by_topic(topic), topic)
        assert offer.qos_profile.reliability == ReliabilityPolicy.RELIABLE
    with Wire(node) as stuck:
        keep_all = QoSProfile(history=HistoryPolicy.KEEP_ALL)
        stuck.node.create_subscription(PointCloud2, "sense/points", lambda _: None, keep_all)
        stamps = [stamp_of(wire.segment(LEFT, RIGHT, "label", calibration=CALIBRATION)[0]) for _ in range(6)]
    assert stamps == sorted(set(stamps))


def test_stamps_pair_within_a_few_ms_and_a_larger_offset_is_reported(wire):
    def send(offset, stamp=None):
        stamp = stamp or next_stamp()
        wire.send(VIEWS[0], image_message(SMALL_LEFT, stamp))
        wire.send(VIEWS[1], image_message(SMALL_RIGHT, stamp + offset * SECOND // 1000))

    message = wire.status("40.0 ms apart", lambda: send(40))["message"]
    assert all(topic in message for topic in VIEWS) and not wire.heard("label")
    assert wire.answer(lambda stamp: send(4, stamp), "label")
    wire.set(sync_tolerance=0.045)
    assert wire.answer(lambda stamp: send(40, stamp), "label")


def test_output_and_legend_follow_a_jump_back_in_time(wire):
    wire.answer(send_small(wire), "label")
    wire.ask("wheel")
    for _ in range(40):
        wire.send(VIEWS[0], image_message(SMALL_LEFT, next_stamp()))
        wire.spin(0.005)
    (label,) = wire.answer(send_small(wire), "label", stamps=itertools.count(SECOND, SECOND // 10))
    wire.wait_for(lambda: wire.legend()["stamp"]["sec"] <= label.header.stamp.sec, "a legend for the earlier time")


def test_a_burst_ends_with_its_newest_pair_and_the_drops_are_counted(wire):
    wire.set(resolution="preset")
    wire.answer(send_small(wire), "label")
    before, labels = wire.status(), wire.heard("label")
    labels.clear()
    for _ in range(30):
        send_small(wire)(last := time.time_ns())
        wire.spin(0.005)
    wire.wait_for(lambda: labels and stamp_of(labels[-1]) == last, "the last pair's label")
    wire.status()
    after = wire.status()
    assert len(labels) < 30 and int(after["frames_dropped"]) > int(before["frames_dropped"])
    assert float(after["age_ms"]) >= float(after["segment_ms"]) > 0


def test_ids_mean_what_the_legend_for_their_stamp_says_while_queries_change(wire):
    wire.set(threshold=0)
    labels, legends = wire.heard("label"), wire.heard("legend")
    queries = itertools.cycle(["thing", "motorcycle, floor"])

    def send():
        send_small(wire)()
        wire.spin(0.02)
        wire.send_query(next(queries))

    wire.wait_for(lambda: len(labels) >= 12, "labels", repeat=send, period=0.1)
    wire.ask("last")
    announced = [json.loads(message.data) for message in legends]
    for label in labels:
        held = [one for one in announced if one["stamp"]["sec"] * SECOND + one["stamp"]["nanosec"] <= stamp_of(label)]
        assert len(held[-1]["labels"]) == len(np.unique(pixels_of(label)))


def test_encodings_padding_and_a_grey_right_view_give_the_same_labels(wire):
    (plain,) = wire.answer(send_small(wire), "label")

    def send(stamp):
        padded = np.pad(cv2.cvtColor(SMALL_LEFT, cv2.COLOR_RGB2BGRA), ((0, 0), (0, 5), (0, 0)))
        left = image_message(padded, stamp, "bgra8")
        left.width -= 5
        wire.send(VIEWS[0], left)
        grey = cv2.cvtColor(SMALL_RIGHT, cv2.COLOR_RGB2GRAY).astype(np.uint16) << 4
        wire.send(VIEWS[1], image_message(grey, stamp, "mono16"))

    label, disparity = wire.answer(send, "label", "disparity")
    assert (pixels_of(label) == pixels_of(plain)).mean() > 0.99
    assert np.isfinite(decode_disparity(disparity)).mean() > 0.65  # occlusions and the left border are unknown


@pytest.mark.parametrize("suffix", ["", "/compressed"])
def test_compressed_images_are_found_on_the_topic_or_under_it(wire, suffix):
    def send(stamp):
        for topic, view in zip(VIEWS, (SMALL_LEFT, SMALL_RIGHT), strict=True):
            data = cv2.imencode(".png", view[..., ::-1])[1].tobytes()
            header = image_message(view, stamp).header
            wire.send(topic + suffix, CompressedImage(header=header, format="rgb8; png compressed bgr8", data=data))

    (compressed,) = wire.answer(send, "confidence")
    wire.withdraw(*(topic + suffix for topic in VIEWS))
    assert wire.answer(send_small(wire), "confidence")[0].data == compressed.data


@pytest.mark.parametrize("cause", ["data is short", "but the right is", "is not supported"])
def test_a_bad_frame_is_dropped_with_a_throttled_error_and_the_next_is_served(wire, node, cause):
    def send():
        left = image_message(SMALL_LEFT, stamp := next_stamp(), "h264" if cause == "is not supported" else "rgb8")
        if cause == "data is short":
            del left.data[100:]
        wire.send(VIEWS[0], left)
        wire.send(VIEWS[1], image_message(RIGHT if cause == "but the right is" else SMALL_RIGHT, stamp))

    wire.heard("label")
    assert [wire.status(cause, send)["level"] for _ in range(2)] == [2, 2]
    assert node.log.count(cause) == 1
    assert wire.answer(send_small(wire), "label")[0].width == 186
    assert wire.segment(*sample_pair((120, 200)), "label")[0].width == 120


def test_swapped_views_are_reported_and_give_the_monocular_result(wire):
    exchanged = replace(CALIBRATION, cx=CALIBRATION.cx - CALIBRATION.cx_offset, cx_offset=-CALIBRATION.cx_offset)
    (swapped,) = wire.segment(RIGHT, LEFT, "label", calibration=exchanged)
    wire.status("swapped", lambda: wire.send_pair(RIGHT, LEFT, next_stamp()))
    wire.withdraw(VIEWS[1])
    (alone,) = wire.answer(lambda stamp: wire.send(VIEWS[0], image_message(RIGHT, stamp)), "label")
    assert alone.data == swapped.data
    status = wire.status("running monocular", lambda: wire.send(VIEWS[0], image_message(SMALL_LEFT, next_stamp())))
    assert VIEWS[1] in status["message"] and VIEWS[1] in status["missing"]


def test_silence_is_a_warning_that_names_the_topic(wire, node):
    assert "nobody publishes it" in wire.status(f"nothing on {node.namespace}/left/image_rect")["message"]


def test_an_implausible_baseline_gives_no_cloud_until_the_parameter_overrides_it(wire, motorcycle):
    wire.heard("label")
    wire.send_calibration(replace(CALIBRATION, baseline=193.0))
    wire.status("millimetres", lambda: wire.send_pair(LEFT, RIGHT, next_stamp()))
    clouds = wire.heard("points")
    assert wire.segment(LEFT, RIGHT, "label", "markers") and not clouds
    wire.set(baseline=0.193)
    assert depth_error(wire.segment(LEFT, RIGHT, "points")[0], true_depth(motorcycle)) < 0.03


def test_raw_images_are_reported_and_rectify_mends_them(wire, public_data):
    folder = public_data / "unrectified"
    left, right = (
        np.array(Picture.open(min((folder / name).rglob("*.*"))).convert("RGB")) for name in ("cam0", "cam1")
    )
    rig = Calibration.from_files(folder / "left.yaml", folder / "right.yaml")
    for side, info, camera in zip(("left", "right"), camera_infos(rig), rig.cameras, strict=True):
        info.k, info.r, info.d = camera.raw.matrix().ravel(), camera.rotation, camera.distortion
        wire.send(f"{side}/camera_info", info, LATCHED)
    wire.heard("points")
    wire.status("unrectified", lambda: wire.send_pair(left, right, next_stamp()))
    wire.set(rectify=True)
    assert 1 < np.nanmedian(points_of(wire.segment(left, right, "points")[0])["z"]) < 5


def test_left_and_depth_need_no_right_image(wire, motorcycle):
    millimetres = np.nan_to_num(1000 * true_depth(motorcycle)).astype(np.uint16)

    def send(stamp):
        wire.send_calibration(CALIBRATION)
        wire.send(VIEWS[0], image_message(LEFT, stamp))
        wire.send("depth", image_message(millimetres, stamp, "16UC1"))

    assert depth_error(wire.answer(send, "points")[0], true_depth(motorcycle)) < 0.001


def test_an_outside_disparity_takes_the_matchers_place_beside_the_right_view(wire, motorcycle):
    wire.set(matcher="disparity", right_scale=0.5)
    values = np.nan_to_num(motorcycle[2] - CALIBRATION.cx_offset, posinf=-1, nan=-1).astype(np.float32)

    def send(stamp):
        wire.send_calibration(CALIBRATION)
        wire.send_pair(LEFT, RIGHT, stamp)
        image = image_message(values, stamp, "32FC1")
        wire.send("disparity", DisparityImage(header=image.header, image=image))

    wire.status("", lambda: send(next_stamp()))
    assert depth_error(wire.answer(send, "points")[0], true_depth(motorcycle)) < 0.001
    assert wire.status()["inputs"].count(",") == 2


def test_volatile_and_best_effort_queries_are_heard_beside_a_latched_one(wire, node):
    for word, qos in (("bench", QoSProfile(depth=1)), ("wheel", BEST_EFFORT)):
        with Wire(node) as other:
            wire.wait_for(
                lambda word=word: wire.names() == [word],
                word,
                repeat=lambda word=word, qos=qos, other=other: other.send("sense/query", String(data=word), qos),
            )


@pytest.mark.parametrize(
    ("query", "cause"),
    [("[" * 99, "nested"), ("x y z " * 60, "CLIP"), ("," * 200_000, "characters long")],
    ids=range(3),
)
def test_a_bad_query_is_refused_and_the_last_good_one_stays(wire, query, cause):
    wire.send_query(query)
    wire.status(cause)
    assert wire.answer(send_small(wire), "label") and wire.names() == ["motorcycle"]


def test_a_file_name_is_a_word_on_the_topic_and_a_file_as_a_parameter(wire, tmp_path_factory):
    (path := tmp_path_factory.mktemp("words") / "v.yaml").write_text("bench: {color: red}")
    wire.send_query(str(path))
    wire.wait_for(lambda: wire.names() == [str(path)], "the name as a word")
    wire.set(queries=str(path))
    wire.wait_for(lambda: wire.legend()["labels"][0]["color"] == [255, 0, 0], "the file's colour")


def test_changes_of_query_are_limited_and_repeats_are_free(wire):
    wire.set(max_query_rate=1)
    refused, legends = wire.status()["queries_refused"], len(wire.heard("legend"))
    for _ in range(2):
        assert wire.status("", lambda: wire.send_query('["motorcycle"]'))["queries_refused"] == refused
    assert len(wire.heard("legend")) == legends
    words = (f"thing {index}" for index in itertools.count())
    wire.status("max_query_rate", lambda: wire.send_query(next(words)))
    wire.withdraw("sense/query")


def test_an_empty_query_pauses_and_nothing_is_computed_for_nobody(wire):
    wire.status()
    served = wire.status("", send_small(wire))["frames_served"]
    assert wire.status("", send_small(wire))["frames_served"] == served
    wire.heard("label")
    wire.send_query("")
    assert wire.status("no queries")["queries"] == "0" and wire.names() == []


def test_parameters_take_the_types_that_people_type(wire):
    wire.set(threshold=1)
    assert (pixels_of(wire.answer(send_small(wire), "label")[0]) == 255).mean() > 0.5
    for value, names in ((["a, b", "c"], ["a, b", "c"]), ("a, b", ["a", "b"]), (747, ["747"])):
        wire.set(queries=value)
        wire.wait_for(lambda names=names: wire.names() == names, names)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("threshold", 1.5, "range"),
        ("threshold", "high", "number"),
        ("threshold", None, "unset"),
        ("refine", "best", "affinity"),
        ("weights", "/no/such.safetensors", "does not exist"),
        ("device", "cuda:99", "cuda"),
        ("queries", "[", "JSON"),
        ("sync_tolerance", -1, "greater"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_reason_and_the_old_value_stays(wire, name, value, cause):
    before = parameter(wire, name)
    result = wire.try_to_set(**{name: value})
    assert not result.successful and cause in result.reason
    assert parameter(wire, name) == before


def test_weights_that_have_changed_are_loaded_when_the_parameter_is_set_again(wire, node, tmp_path):
    from sense_ros.models.loading import shipped_head

    path, loads = tmp_path / "mine.safetensors", node.log.count("running on")
    for _ in range(2):
        path.write_bytes(shipped_head("sense").read_bytes())
        wire.set(weights=str(path))
        wire.set(weights=str(path))
    assert node.log.count("running on") == loads + 2


def test_every_parameter_is_described(wire):
    described = wire.call(DescribeParameters, "describe_parameters", names=list(FIELDS)).descriptors
    assert [one.description for one in described] == [field.description for field in FIELDS.values()]
    assert described[list(FIELDS).index("threshold")].floating_point_range[0].to_value == 1
