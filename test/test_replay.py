import json
import resource
import signal
import subprocess
import sys
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest
from bag_writer import camera_info, header, image, stamp, text, write_bag
from namespaces import in_namespaces
from PIL import Image
from rosbags.highlevel import AnyReader

from sense_ros import SenseError
from sense_ros.camera.bags import open_bag
from sense_ros.camera.catalogue import Catalogue
from sense_ros.camera.pairing import stamp_of
from sense_ros.camera.topics import Topics, find_topics
from sense_ros.cli.main import main
from sense_ros.files import read_yaml
from sense_ros.inference import result as result_module
from sense_ros.outputs.messages import FRAME_OUTPUTS, LEGEND_TYPES, image_fields
from sense_ros.replay.passes import Job
from sense_ros.replay.replay import replay

FAST = ["--preset", "fast", "--engine", "torch"]


@pytest.fixture(scope="module")
def pair(motorcycle):
    return [np.ascontiguousarray(view[::4, ::4]) for view in motorcycle[:2]]


def stereo(pair, frame):
    return [
        image(f"/{side}/image_rect", stamp(frame), view) for side, view in zip(("left", "right"), pair, strict=True)
    ]


def infos(shape):
    return [
        camera_info(f"/{side}/camera_info", stamp(0), [250, 0, 92, shift, 0, 250, 62, 0, 0, 0, 1, 0], shape)
        for side, shift in (("left", 0), ("right", -50))
    ]


def written(output):
    """The output bag's messages by topic, read by the definitions in the bag itself."""
    topics = {}
    with AnyReader([output / "bag"]) as reader:
        for connection, _, data in reader.messages():
            name = connection.topic.removeprefix("/sense/")
            topics.setdefault(name, []).append(reader.deserialize(data, connection.msgtype))
    return topics


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def run(segmenter, path, output, variants=({},), **roles):
    output.mkdir()
    with open_bag(path) as bag:
        return replay(
            Job(bag, find_topics(Catalogue(bag.types, bag), Topics(**roles), [segmenter.settings])),
            segmenter,
            variants,
            output,
        )


def test_a_truncated_bag_with_recorded_queries(tmp_path, pair, segmenter):
    entries = [
        *stereo(pair, 0),
        *infos(pair[0].shape),
        text("/sense/query", stamp(0) + 1, "motorcycle, <b>car"),
        stereo(pair, 1)[0],
        text("/sense/query", stamp(1) + 1, "floor"),
        text("/sense/query", stamp(1) + 2, '["<i>broken'),
        *stereo([view[:100] for view in pair], 2),
        *stereo(pair, 3),
    ]
    path = write_bag(tmp_path / "<u>drive", entries) / "<u>drive.mcap"
    path.write_bytes(content := path.read_bytes()[:-30_000])
    output = tmp_path / "out"
    run(segmenter, path, output)

    assert path.read_bytes() == content
    assert sorted(file.name for file in output.iterdir()) == ["bag", "overlay.mp4", "params.yaml", "report.html"]
    topics = written(output)
    assert topics.keys() == {*FRAME_OUTPUTS, *LEGEND_TYPES}
    assert [stamp_of(message) for message in topics["label"]] == [stamp(0), stamp(2)]
    legends = [[label["name"] for label in json.loads(message.data)["labels"]] for message in topics["legend"]]
    assert legends == [["motorcycle", "<b>car"], ["floor"]]
    assert np.array_equal(topics["label"][0].data, segmenter.segment(*pair, legends[0]).label.ravel())
    video = cv2.VideoCapture(str(output / "overlay.mp4"))
    assert [video.read()[0] for _ in range(3)] == [True, True, False]

    page = Page(output / "report.html")
    assert not page.tags & {"b", "i", "u", "script", "link"}
    assert [link[:23] for link in page.links] == ["data:image/jpeg;base64,"] * 2
    for said in ("<b>car", "<u>drive.mcap is truncated", "recorded query refused", "counted from 0: 1, 3"):
        assert said in page.text


@pytest.mark.parametrize("source", ["topic", "folder"])
def test_a_sweep_keeps_the_variant_closest_to_the_truth(tmp_path, pair, segmenter, source):
    segmenter.configure(threshold=0.4)
    label = segmenter.segment(*pair, "motorcycle").label
    if source == "topic":
        entries, truth = [image("/truth", stamp(0) + 1000, label)], "/truth"
    else:
        entries, truth = [], tmp_path / "truth"
        truth.mkdir()
        Image.fromarray(np.where(label == 0, 7, 1).astype(np.uint8)).save(truth / "000.png")
        (truth / "classes.txt").write_text("7\tMotorcycle")
    path, output = write_bag(tmp_path / "drive", [*stereo(pair, 0), *entries], "ros1"), tmp_path / "out"
    flags = ["-q", "motorcycle", "--truth", str(truth), "--sweep", "threshold=0,0.4,1", "--storage", "sqlite3"]
    assert main(["replay", str(path), "-o", str(output), "--outputs", "label", *flags, *FAST]) == 0

    saved = read_yaml(output / "params.yaml")["/**"]["ros__parameters"]
    assert saved == {"preset": "fast", "engine": "torch", "queries": "motorcycle", "threshold": 0.4}
    assert (output / "sweep" / "2.yaml").read_text() == (output / "params.yaml").read_text()
    assert written(output).keys() == {"label", *LEGEND_TYPES}
    assert np.array_equal(written(output)["label"][0].data, label.ravel())
    assert "100.0" in Page(output / "report.html").text


def test_a_variant_that_cannot_run_costs_no_other(tmp_path, pair, segmenter):
    segmenter.configure(queries="floor")
    path = write_bag(tmp_path / "drive", stereo(pair, 0))
    outcome = run(segmenter, path, tmp_path / "out", [{"rectify": True}, {"rectify": False}])
    assert [done.title for done in outcome.passes] == ["rectify=False"]
    assert "rectify=True is left out" in Page(tmp_path / "out" / "report.html").text


def test_stamps_that_never_pair_are_explained(tmp_path, pair, segmenter):
    segmenter.configure(queries="floor")
    path = write_bag(tmp_path / "drive", [image("/left", stamp(0), pair[0]), image("/right", stamp(1), pair[1])])
    with pytest.raises(SenseError, match=r"no frame pairs.*100\.0 ms apart"):
        run(segmenter, path, tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


def test_a_bad_frame_is_skipped_and_named(tmp_path, pair, segmenter):
    segmenter.configure(queries="floor")
    entries = [image("/left", stamp(frame), pair[0]) for frame in range(3)]
    entries[1][3]["height"] += 9
    (notice,) = run(segmenter, write_bag(tmp_path / "drive", entries), tmp_path / "out").notices
    assert notice.startswith("frame skipped: data is short")
    assert [stamp_of(message) for message in written(tmp_path / "out")["label"]] == [stamp(0), stamp(2)]


def test_depth_takes_the_place_of_the_right_view(tmp_path, pair, segmenter):
    segmenter.configure(queries="floor")
    depth = image("/depth", stamp(0), np.full(pair[0].shape[:2], 1500, np.uint16), "16UC1")
    path = write_bag(tmp_path / "drive", [stereo(pair, 0)[0], depth, infos(pair[0].shape)[0]])
    run(segmenter, path, tmp_path / "out", depth="/depth")
    (cloud,) = written(tmp_path / "out")["points"]
    assert np.allclose(cloud.data.view("<f4").reshape(-1, 5)[:, 2], 1.5)


def test_ctrl_c_keeps_the_frames_that_are_done(tmp_path, public_data, monkeypatch, caplog):
    def interrupting(*arguments, draw=result_module.draw_overlay):
        signal.raise_signal(signal.SIGINT)
        return draw(*arguments)

    monkeypatch.setattr(result_module, "draw_overlay", interrupting)
    monkeypatch.chdir(tmp_path)
    assert main(["replay", str(public_data / "bags" / "ait_images"), "-q", "wall", *FAST]) == 130
    assert len(written(tmp_path / "ait_images_sense")["label"]) == 1
    assert "interrupted" in caplog.text


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_that_comes_twice_keeps_the_frames_that_are_done(tmp_path, pair, monkeypatch, number):
    def terminating(*arguments, draw=result_module.draw_overlay):
        for _ in range(2):
            signal.raise_signal(number)
        return draw(*arguments)

    monkeypatch.setattr(result_module, "draw_overlay", terminating)
    path, output = write_bag(tmp_path / "drive", [*stereo(pair, 0), *stereo(pair, 1)]), tmp_path / "out"
    before = signal.signal(number, signal.SIG_DFL)
    try:
        assert main(["replay", str(path), "-o", str(output), "-q", "floor", *FAST]) == 128 + number
    finally:
        signal.signal(number, before)
    assert len(written(output)["label"]) == 1 and "interrupted" in Page(output / "report.html").text


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_disk_that_fills_leaves_a_whole_bag_video_and_report(tmp_path, pair, storage):
    path = write_bag(tmp_path / "drive", [*infos(pair[0].shape), *(one for n in range(60) for one in stereo(pair, n))])
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=8m none disk && "$@"; status=$?; cp -r disk/out .; exit $status'
    command = [sys.executable, "-m", "sense_ros", "replay", path, "-o", "disk/out", "-q", "floor", *FAST]
    command += ["--resolution", "64", "--storage", storage]
    done = subprocess.run(in_namespaces(script, *command), cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "the disk is full" in done.stderr and "Traceback" not in done.stderr
    frames = len(written(tmp_path / "out")["points"])
    assert 1 < frames < 60 and "the disk is full" in Page(tmp_path / "out" / "report.html").text
    assert cv2.VideoCapture(str(tmp_path / "out" / "overlay.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == frames


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_write_that_fails_without_warning_keeps_the_frames_before_it(tmp_path, pair, segmenter, storage):
    segmenter.configure(queries="floor", resolution=64)
    path = write_bag(tmp_path / "drive", [*infos(pair[0].shape), *(one for n in range(60) for one in stereo(pair, n))])
    (output := tmp_path / "out").mkdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_bag(path) as bag:
        job = Job(bag, find_topics(Catalogue(bag.types, bag), Topics(), [segmenter.settings]), storage=storage)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, limits[1]))
        try:
            outcome = replay(job, segmenter, [{}], output)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "writing failed" in outcome.disk_fault and "cut short" in Page(output / "report.html").text
    with open_bag(output / "bag") as bag:
        assert 1 < len([bag.message(record) for record in bag.records(["/sense/points"])]) < 60


@pytest.mark.parametrize(
    ("right_view", "right_info", "shrink"), [(True, True, 1), (False, True, 1), (True, False, 1), (False, False, 5)]
)
def test_a_recorded_disparity_gives_3d(tmp_path, pair, segmenter, right_view, right_info, shrink):
    segmenter.configure(queries="floor", matcher="disparity")
    pair = [np.ascontiguousarray(view[:, :185]) for view in pair]
    values = np.full(pair[0].shape[:2], 20 / shrink, np.float32)[::shrink, ::shrink].copy()
    fields = {"header": header(stamp(0)), "image": image_fields(values, "32FC1", header(stamp(0)))}
    disparity = "/disparity", stamp(0), "stereo_msgs/msg/DisparityImage", {**fields, "f": 250 / shrink, "t": 0.2}
    entries = [*stereo(pair, 0)[: 1 + right_view], *infos(pair[0].shape)[: 1 + right_info], disparity]
    assert not run(segmenter, write_bag(tmp_path / "drive", entries), tmp_path / "out").notices
    (cloud,) = written(tmp_path / "out")["points"]
    assert np.allclose(cloud.data.view("<f4").reshape(-1, 5)[:, 2], 2.5)


def test_with_a_latency_the_bag_and_the_scores_are_of_what_a_robot_would_have_held(tmp_path, motorcycle, segmenter):
    frames = [np.ascontiguousarray(motorcycle[0][::2, 12 * number :: 2][:, :320]) for number in range(8)]
    (tmp_path / "labels").mkdir()
    for number, frame in enumerate(frames):
        Image.fromarray(segmenter.segment(frame, None, "motorcycle").label).save(tmp_path / "labels" / f"{number}.png")
    path = write_bag(tmp_path / "drive", [image("/image", stamp(number), view) for number, view in enumerate(frames)])
    command = ["replay", str(path), "-q", "motorcycle", "--truth", str(tmp_path / "labels"), *FAST, "--latency"]
    assert main([*command, "0.3", "-o", str(tmp_path / "out"), "--outputs", "label"]) == 0

    topics = written(tmp_path / "out")
    assert topics.keys() == {"label", "live/label", *LEGEND_TYPES}
    assert [stamp_of(message) for message in topics["label"]] == [stamp(0), stamp(3)]
    assert [stamp_of(message) for message in topics["live/label"]] == [stamp(number) for number in range(3, 8)]
    with segmenter.stream("motorcycle", latency=0.3) as camera:
        held = [camera.push(frame, stamp=number / 10) for number, frame in enumerate(frames)]
    assert np.array_equal([message.data for message in topics["live/label"]], [one.label.ravel() for one in held[3:]])
    truth = np.array([Image.open(tmp_path / "labels" / f"{number}.png") for number in range(8)]) == 0
    masks = np.array([one.mask if one else np.zeros_like(truth[0]) for one in held])
    text = Page(tmp_path / "out" / "report.html").text
    assert "3 had no result" in text and f"{100 * (masks & truth).sum() / (masks | truth).sum():.1f}" in text
    assert cv2.VideoCapture(str(tmp_path / "out" / "overlay.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 8
    assert [main([*command, seconds, "-o", str(tmp_path / seconds)]) for seconds in ("5", "nan")] == [1, 1]
