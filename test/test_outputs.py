import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_ros.camera.assembler import Shot
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame
from sense_ros.camera.images import decode_disparity, decode_image
from sense_ros.camera.pairing import SECOND
from sense_ros.inference.overlay import draw_overlay
from sense_ros.inference.result import Labels, Result
from sense_ros.outputs.bag_messages import bag_message, output_typestore
from sense_ros.outputs.legend import time_fields
from sense_ros.outputs.messages import FRAME_OUTPUTS, LEGEND_TYPES, Legends
from sense_ros.queries import parse_queries
from sense_ros.settings import Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

HEADER = {"stamp": {"sec": 7, "nanosec": 9}, "frame_id": "camera"}
RIG = Calibration(fx=300, cx=160, cy=120, baseline=0.2, cx_offset=4, size=(320, 240))


def result_of(image, label, vocabulary, disparity=None, rig=None):
    settings = Settings.of({"threshold": 0})
    confidence = np.linspace(0, 1, label.size, dtype=np.float32).reshape(label.shape)
    sight = Sight(Frame(image, None, disparity, None, rig), Rig(settings, "cpu"))
    return Result(sight, vocabulary, settings, lambda: Labels(label, confidence, {"all": 0.1}))


@pytest.fixture
def result(motorcycle):
    """Two crates that touch in the image, at 2 m and 4 m, and a cone with no disparity."""
    label, disparity = np.full((240, 320), 255, np.uint8), np.full((240, 320), np.nan, np.float32)
    label[40:200, 20:220], label[40:200, 240:310] = 0, 1
    disparity[:, :120], disparity[:, 120:230] = 34, 19
    return result_of(motorcycle[0][:240, :320], label, parse_queries("crate, cône, absent"), disparity, RIG)


def message(name, result):
    return bag_message(FRAME_OUTPUTS[name].type, FRAME_OUTPUTS[name].build(result, HEADER))


def stamped(nanoseconds):
    return SimpleNamespace(header=SimpleNamespace(stamp=SimpleNamespace(**time_fields(nanoseconds)), frame_id="camera"))


def test_images_hold_the_result(result):
    assert np.array_equal(decode_image(message("label", result))[..., 0], result.label)
    assert np.array_equal(decode_image(message("mask", result))[..., 0], 255 * result.mask)
    assert np.abs(decode_image(message("confidence", result))[..., 0] - 255 * result.confidence).max() < 0.501
    assert message("overlay", result).encoding == "rgb8"


def test_the_overlay_tints_and_names_only_what_was_found(result):
    overlay = result.overlay
    assert np.array_equal(overlay[:35], result.image[:35])
    assert (overlay[result.mask] != result.image[result.mask]).any(-1).mean() > 0.99
    for index in range(3):
        renamed = tuple(replace(q, name="other") if n == index else q for n, q in enumerate(result.vocabulary))
        changed = (draw_overlay(result.image, result.label, renamed) != overlay).any(-1)
        assert set(result.label[changed]) == ({index} if index < 2 else set())


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 255, 300]))
def test_an_overlay_of_any_size_and_vocabulary(height, width, count):
    vocabulary = parse_queries([f"a long name for the thing number {index} that goes on" for index in range(count)])
    label = (np.arange(height * width).reshape(height, width) % count).astype(np.uint8 if count < 256 else np.uint16)
    result = result_of(np.zeros((height, width, 3), np.uint8), label, vocabulary)
    assert result.overlay.shape == (height, width, 3)
    assert message("label", result).encoding == ("mono8" if count < 256 else "mono16")


def test_disparity_keeps_the_messages_rule_both_ways(result):
    disparity = message("disparity", result)
    values = decode_disparity(disparity)
    np.testing.assert_allclose(disparity.f * disparity.t / values[0, [0, 150, 300]], [2, 4, np.nan], rtol=1e-6)
    shot = Shot(message("overlay", result), disparity=disparity, calibration=RIG)
    np.testing.assert_allclose(shot.decode().disparity, result.disparity, rtol=1e-6)


def test_markers_clear_the_old_and_name_each_object_with_its_distance(result):
    clear, *markers = message("markers", result).markers
    assert clear.action == clear.DELETEALL
    assert [marker.text for marker in markers if marker.type == marker.TEXT_VIEW_FACING] == [
        "crate 2.1 m",
        "crate 4.1 m",
    ]
    assert [round(marker.pose.position.z, 3) for marker in markers if marker.type == marker.CUBE] == [2, 4]
    assert len({(marker.ns, marker.id) for marker in (clear, *markers)}) == 5
    assert all(marker.lifetime.sec for marker in markers)


def test_without_calibration_there_is_no_cloud_and_old_markers_go(result):
    flat = result_of(result.image, result.label, result.vocabulary)
    assert FRAME_OUTPUTS["points"].build(flat, HEADER) is None
    assert len(message("markers", flat).markers) == 1


def test_label_info_names_the_ids(result):
    info = bag_message(LEGEND_TYPES["label_info"], Legends().due(result.vocabulary, 0.5, 0)["label_info"])
    store = output_typestore()
    info = store.deserialize_cdr(store.serialize_cdr(info, info.__msgtype__), info.__msgtype__)
    assert [(entry.class_id, entry.class_name) for entry in info.class_map] == [
        (0, "crate"),
        (1, "cône"),
        (2, "absent"),
    ]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 20))))
def test_the_last_legend_always_holds_for_the_frame_that_follows(steps):
    legends, last = Legends(), None
    for index, (word, second) in enumerate(steps):
        left = None if second is None else stamped(second * SECOND)
        if due := legends.due(parse_queries(word), 0.5, index, left):
            assert json.loads(due["legend"]["data"]) != last
            last = json.loads(due["legend"]["data"])
        assert last["labels"][0]["name"] == word
        assert left is None or (last["stamp"]["sec"], last["stamp"]["nanosec"]) <= (second, 0)


def test_a_legend_between_frames_claims_none_before_it_and_holds_back_late_answers_to_older_words():
    legends, (old, new) = Legends(), map(parse_queries, "ab")
    legends.due(old, 0.5, 3, stamped(3 * SECOND))
    assert legends.due(old, 0.5, 5, stamped(5 * SECOND)) == legends.due(old, 0.5, 4, stamped(4 * SECOND)) == {}
    assert json.loads(legends.due(new, 0.5, 7)["legend"]["data"])["stamp"] == {"sec": 5, "nanosec": 1}
    assert legends.due(old, 0.5, 6, stamped(6 * SECOND)) is None


@pytest.mark.parametrize("name", FRAME_OUTPUTS)
def test_a_bags_message_is_the_nodes(result, name):
    serialization = pytest.importorskip("rclpy.serialization")
    from sense_ros.nodes.ros_messages import fill, message_class

    kind = message_class(FRAME_OUTPUTS[name].type)
    ours = fill(kind(), FRAME_OUTPUTS[name].build(result, HEADER))
    stored = bytes(output_typestore().serialize_cdr(message(name, result), FRAME_OUTPUTS[name].type))
    read = serialization.deserialize_message
    assert read(stored, kind) == read(serialization.serialize_message(ours), kind)


def test_sensor_msgs_py_reads_the_cloud(result):
    reader = pytest.importorskip("sensor_msgs_py.point_cloud2")
    from sensor_msgs.msg import PointCloud2

    from sense_ros.nodes.ros_messages import fill

    points = reader.read_points(fill(PointCloud2(), FRAME_OUTPUTS["points"].build(result, HEADER))).reshape(240, 320)
    np.testing.assert_array_equal(np.dstack([points[axis] for axis in "xyz"]), result.geometry.points)
    assert np.array_equal(points["label"], result.label)
