"""The parts of `sense replay` that need no model."""

import numpy as np
import pytest
from bag_writer import camera_info, image, stamp, write_bag
from hypothesis import given, settings
from hypothesis import strategies as st

from sense_ros import SenseError
from sense_ros.camera.bags import open_bag
from sense_ros.camera.catalogue import Catalogue
from sense_ros.camera.topics import Topics, find_topics
from sense_ros.cli.main import main
from sense_ros.files import read_yaml
from sense_ros.replay.shots import Shots
from sense_ros.replay.summary import MOST_POINTS, Series
from sense_ros.replay.sweep import parameter_file, parse_sweeps
from sense_ros.settings import Settings

AUTO = [Settings.of({})]
PIXELS = np.zeros((4, 6), np.uint8)


def types(topics):
    kinds = {
        "camera_info": "sensor_msgs/msg/CameraInfo",
        "compressed": "sensor_msgs/msg/CompressedImage",
        "query": "std_msgs/msg/String",
        "disparity": "stereo_msgs/msg/DisparityImage",
    }
    return Catalogue({topic: kinds.get(topic.rpartition("/")[2], "sensor_msgs/msg/Image") for topic in topics.split()})


@pytest.mark.parametrize(
    ("left", "right", "others"),
    [
        ("/left/image_rect_color", "/right/image_rect_color", "/left/image_rect /right/image_rect /disparity"),
        ("/z/left/image_rect_color", "/z/right/image_rect_color", "/z/left_raw/image_color /z/right_raw/image_color"),
        ("/c/infra1/image_rect_raw", "/c/infra2/image_rect_raw", "/c/color/image_raw /c/depth/image_rect_raw"),
        ("/left/image", "/right/image", "/left/image/compressed /right/image/compressed"),
        ("/left/image/compressed", "/right/image/compressed", "/sense/label /sense/overlay"),
        ("/cam0/image_raw", "/cam1/image_raw", ""),
        ("/left_arm/left/image", "/left_arm/right/image", "/right_arm/right/image"),
        ("/left/left_image", "/right/right_image", ""),
        ("/image", "", "/depth/image /sense/mask"),
    ],
)
def test_the_stereo_topics_are_found(left, right, others):
    assert find_topics(types(f"{left} {right} {others}"), Topics(), AUTO) == Topics(left, right)


def test_the_other_topics_follow_the_images():
    rig = "/left/{0} /right/{0} ".format
    recorded = types(rig("image_raw/compressed") + rig("image_rect") + rig("camera_info") + "/sense/query /disparity")
    assert list(find_topics(recorded, Topics(), [Settings.of({"rectify": True})]).used.values()) == [
        *(rig("image_raw/compressed") + rig("camera_info")).split(),
        "/sense/query",
    ]
    outside = find_topics(recorded, Topics(), [Settings.of({"matcher": "disparity"})])
    assert (outside.partners, outside.right_info) == (["disparity"], "/right/camera_info")
    alone = find_topics(recorded, Topics(left="left/image_rect", right="none", query="none"), AUTO)
    assert alone == Topics("/left/image_rect", left_info="/left/camera_info")


@pytest.mark.parametrize(
    ("topics", "chosen", "message"),
    [
        ("/a/left /a/right /b/left /b/right", Topics(), "--left from '/a/left', '/b/left'"),
        ("/one /two", Topics(), "several cameras.*'/one', '/two'"),
        ("/sense/query", Topics(), "there is none"),
        ("/left /right", Topics(right="/rigth"), "no right topic '/rigth'.*'/right'"),
        ("/left /a/query /b/query", Topics(), "--query-topic from"),
        ("/left /right /depth", Topics(right="/right", depth="/depth"), "only one of"),
    ],
)
def test_the_candidates_are_listed_where_no_choice_is_clear(topics, chosen, message):
    with pytest.raises(SenseError, match=message):
        find_topics(types(topics), chosen, AUTO)


@settings(max_examples=20)
@given(sides=st.lists(st.sampled_from(["lr", "rl", "l", "r"]), max_size=50), offset=st.integers(-3, 3))
def test_every_left_image_is_a_frame_or_is_reported_unpaired(tmp_path_factory, sides, offset):
    sides = ["lr", *sides]
    entries = [
        image(f"/{side}", stamp(index) + (side == "r") * offset * 10**6, PIXELS + index)
        for index, recorded in enumerate(sides)
        for side in recorded
    ]
    with open_bag(write_bag(tmp_path_factory.mktemp("pairs") / "bag", entries)) as bag:
        shots = Shots(bag, Topics("/l", "/r"), pytest.fail)
        found = [(shot.index, shot.decode().left.max(), shot.decode().right.max()) for _, _, shot in shots]
    lefts = list(enumerate(index for index, recorded in enumerate(sides) if "l" in recorded))
    assert found == [(place, index, index) for place, index in lefts if "r" in sides[index]]
    assert shots.first_unpaired == [place for place, index in lefts if sides[index] == "l"][:20]
    assert shots.unpaired == {"/l": sides.count("l"), "/r": sides.count("r")}


def test_a_late_camera_info_serves_the_first_frame(tmp_path):
    projection = [50, 0, 3, 0, 0, 50, 2, 0, 0, 0, 1, 0]
    entries = [image("/left", stamp(0), PIXELS), camera_info("/info", stamp(2), projection, (4, 6))]
    with open_bag(write_bag(tmp_path / "bag", [*entries, image("/left", stamp(3), PIXELS)])) as bag:
        shots = Shots(bag, Topics("/left", left_info="/info"), pytest.fail)
        assert [(shot.index, shot.calibration.fx) for _, _, shot in shots] == [(0, 50), (1, 50)]


@settings(max_examples=10)
@given(count=st.integers(1, 5000))
def test_a_series_stays_small_and_keeps_its_mean(count):
    series = Series()
    for frame in range(count):
        series.add(frame, frame / 10, frame % 7)
    (points,) = series.stretches
    assert min(count, MOST_POINTS // 2) <= len(points) <= MOST_POINTS
    assert series.mean == pytest.approx(np.mean(np.arange(count) % 7))


def test_sweeps_multiply():
    assert parse_sweeps([], {}) == [{}]
    assert parse_sweeps([" Threshold = 0.3, 0.5,", "max-range=4"], {}) == [
        {"threshold": "0.3", "max_range": "4"},
        {"threshold": "0.5", "max_range": "4"},
    ]


def test_a_parameter_file_has_typed_values_and_absolute_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "head.safetensors").touch()
    given = {"threshold": "1", "rectify": "true", "weights": "head.safetensors", "queries": '["no: #1", "café"]'}
    (tmp_path / "params.yaml").write_text(parameter_file(given))
    saved = read_yaml(tmp_path / "params.yaml")["/**"]["ros__parameters"]
    assert [type(value) for value in saved.values()] == [str, float, bool, str, str]
    assert Settings.of(saved) == Settings.of({**given, "weights": tmp_path / "head.safetensors"})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "no recorded query"),
        ("-q car -o bag", "nothing is overwritten"),
        ("-q car -o bag/bag.mcap", "nothing is overwritten"),
        ("-q car --sweep treshold=0.1,0.2", "did you mean 'threshold'"),
        ("-q car --sweep threshold=0.1,2", "threshold"),
        ("-q car --sweep threshold", "as in threshold=0.3,0.5"),
        ("-q car --sweep threads=1,2,3,4 --sweep overlap=1,2,3,4", "the limit is 12"),
        ("-q car --sweep matcher=sgbm,depth", "depth topic"),
        ("-q car --outputs lable", "no output 'lable'"),
        ("-q car --truth gone", "neither a folder nor a topic"),
        ("-q car --truth bag", "by its frame's index"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    write_bag(tmp_path / "bag", [image("/image", stamp(0), PIXELS)])
    before = sorted(tmp_path.rglob("*"))
    assert main(["replay", "bag", *flags.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert sorted(tmp_path.rglob("*")) == before
