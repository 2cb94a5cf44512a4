"""The node's live topics, and several cameras on one network."""

import json
import signal

import numpy as np
import pytest

pytest.importorskip("rclpy")

from ros_harness import Wire, next_stamp, pixels_of, points_of, running_node
from std_msgs.msg import String

from sense_ros.camera.pairing import stamp_of
from sense_ros.camera.sample import CALIBRATION, panned, sample_pair
from sense_ros.nodes.client import camera_infos, image_message
from sense_ros.nodes.subscriptions import LATCHED
from sense_ros.outputs.messages import LIVE_OUTPUTS

LEFT, RIGHT = sample_pair()
ENGINE, FLOOR = np.s_[270:340, 340:410], np.s_[460:480, 70:430]


@pytest.fixture(scope="module")
def node():
    own = {"rear.queries": "floor", "rear.matcher": "none"}
    with running_node(cameras=["front", "rear"], queries="motorcycle", max_age=600, **own) as running:
        yield running
        running.process.send_signal(signal.SIGINT)
        assert running.process.wait(60) == 0
        assert "Traceback" not in running.log


class CameraWire(Wire):
    """Plays one camera of the node."""

    def __init__(self, running, camera):
        super().__init__(running, camera)
        self.camera, self.sent = camera, {}
        self._pairs = [*zip(panned(LEFT, 40), panned(RIGHT, 40), strict=True)]

    def play(self, stamp=None):
        stamp = stamp or next_stamp()
        self.sent[stamp] = pair = self._pairs[len(self.sent) % len(self._pairs)]
        for side, view, info in zip(("left", "right"), pair, camera_infos(CALIBRATION), strict=True):
            self.send(f"{self.camera}/{side}/camera_info", info, LATCHED)
            self.send(f"{self.camera}/{side}/image_rect", image_message(view, stamp))

    def words_become(self, *names):
        self.wait_for(lambda: self.names() == list(names), f"the legend of {names}")


def test_live_topics_describe_their_own_frames_and_released_ones_only_the_networks(node):
    with CameraWire(node, "front") as front:
        heard = {name: front.heard(name) for name in ("label", *LIVE_OUTPUTS)}

        def carried(name):
            return [message for message in heard[name] if stamp_of(message) not in set(map(stamp_of, heard["label"]))]

        enough = lambda: len(heard["label"]) > 3 and all(len(carried(name)) > 1 for name in LIVE_OUTPUTS)  # noqa: E731
        front.wait_for(enough, "carried outputs", repeat=front.play, period=0.08)
        status = front.status()
        assert float(status["live_rate_hz"]) > 0 < float(status["rate_hz"]) and "live_age_ms" in status
        label, overlay, cloud = (carried(f"live/{name}")[0] for name in ("label", "overlay", "points"))
        assert (pixels_of(label)[ENGINE] == 0).mean() > 0.9 and (pixels_of(label)[FLOOR] == 255).mean() > 0.9
        assert np.array_equal(pixels_of(overlay)[FLOOR], front.sent[stamp_of(overlay)][0][FLOOR])
        colors = points_of(cloud)["rgb"].copy().view(np.uint8).reshape(500, 741, 4)[..., 2::-1]
        assert np.array_equal(colors, front.sent[stamp_of(cloud)][0])
        assert 2 < np.nanmedian(points_of(cloud)["z"][ENGINE]) < 3
        assert all(len(set(map(stamp_of, messages))) == len(messages) for messages in heard.values())


def test_live_ids_mean_what_the_legend_for_their_stamp_says_while_the_words_change(node):
    with CameraWire(node, "front") as front:
        front.set(**{"front.threshold": 0})
        labels, legends = front.heard("live/label"), front.heard("legend")
        for words in ("thing", "motorcycle, floor", "other thing"):
            front.send_query(words)
            front.wait_for(
                lambda words=words: labels and len(np.unique(pixels_of(labels[-1]))) == len(words.split(",")),
                words,
                repeat=front.play,
                period=0.08,
            )
        front.set(queries="motorcycle")
        front.words_become("motorcycle")
        announced = [json.loads(message.data) for message in legends]
        for label in labels:
            at = label.header.stamp.sec, label.header.stamp.nanosec
            held = [one for one in announced if (one["stamp"]["sec"], one["stamp"]["nanosec"]) <= at]
            assert len(held[-1]["labels"]) == len(np.unique(pixels_of(label)))


def test_each_camera_has_its_own_words_settings_and_health_and_a_faulty_one_disturbs_none(node):
    with CameraWire(node, "front") as front, CameraWire(node, "rear") as rear:
        assert pixels_of(rear.answer(rear.play, "mask")[0])[FLOOR].mean() > 128
        assert rear.status()["inputs"] == f"{node.namespace}/rear/left/image_rect"
        assert "front/left/image_rect" in front.status("nothing on")["message"]

        def play_both(stamp=None):
            rear.send("rear/left/image_rect", image_message(LEFT, next_stamp(), "h264"))
            front.play(stamp)

        assert rear.status("not supported", play_both)["level"] == 2 and "rear: dropped a frame" in node.log
        mask = pixels_of(front.answer(play_both, "mask")[0])
        assert mask[ENGINE].mean() > 230 and mask[FLOOR].mean() < 25
        assert front.status("", play_both)["frames_refused"] == "0"


def test_the_nodes_words_reach_the_cameras_without_their_own_and_a_topic_only_its_camera(node):
    with CameraWire(node, "front") as front, CameraWire(node, "rear") as rear:
        front.send("sense/front/query", String(data="wheel"), LATCHED)
        front.words_become("wheel")
        front.set(queries="bench")
        front.words_become("bench")
        rear.words_become("floor")
        rear.set(**{"rear.queries": "shared", "rear.min_range": 5})
        rear.words_become("bench")
        refused = front.try_to_set(max_range=2.0)
        assert not refused.successful and "rear: " in refused.reason


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"cameras": "front, front"}, "twice"),
        ({"cameras": ["front-left"]}, "no ROS name"),
        ({"cameras": [f"c{number}" for number in range(17)]}, "limit is 16"),
        ({"cameras": "[front]", "front.device": "cpu"}, "all cameras share device"),
        ({"cameras": "front", "front.treshold": 1}, "did you mean 'front.threshold'"),
        ({"cameras": "front", "rear.queries": "car"}, "the cameras are front"),
        ({"cameras": "front", "front.threshold": 3}, "front: threshold"),
    ],
)
def test_a_bad_camera_is_one_line_and_a_failure(parameters, cause):
    with running_node(**parameters) as running:
        assert running.process.wait(120) == 1
        assert cause in running.log.splitlines()[-1] and "Traceback" not in running.log
