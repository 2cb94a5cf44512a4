"""Streams on the real network, with real pictures that move in known ways."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from sense_ros import SenseError
from sense_ros.camera.sample import CALIBRATION, sample_pair
from sense_ros.inference.result import Labels
from sense_ros.inference.streams import pacing
from sense_ros.inference.streams.flow import Flow, Glance
from sense_ros.inference.streams.trail import Trail

LEFT, RIGHT = sample_pair()
HEIGHT, WIDTH, STEP = 360, 480, 12
OTHER = cv2.resize(data.astronaut(), (WIDTH, HEIGHT))
BLACK = np.random.default_rng(0).integers(0, 6, (HEIGHT, WIDTH, 3), np.uint8)


def view(number, image=LEFT):
    """The camera pans right by STEP pixels a frame."""
    return image[70 : 70 + HEIGHT, number * STEP : number * STEP + WIDTH]


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def play(camera, frames, stamps=None):
    return [camera.push(frame, stamp=stamp) for frame, stamp in zip(frames, stamps or count(0, 0.1), strict=False)]


def ages(results):
    return [result and round(10 * result.age) for result in results]


def settle(camera):
    with camera._segmenter.turns.lock:
        assert camera._segmenter.turns.lock.wait_for(lambda: not camera.pace.is_busy, 120)


@pytest.fixture
def light(segmenter):
    segmenter.configure(max_tokens=150, queries="motorcycle")
    return segmenter


@pytest.fixture
def encoded(segmenter, monkeypatch):
    """The number of windows in each call of the encoder."""
    engine, sizes = segmenter.setup.network.engine, []
    encode = engine.encode
    monkeypatch.setattr(engine, "encode", lambda pixels: sizes.append(len(pixels)) or encode(pixels))
    return sizes


def test_an_answer_follows_the_picture_and_what_comes_into_view_is_in_doubt(segmenter):
    key = segmenter.segment(view(0), None, "motorcycle, floor")
    with segmenter.stream("motorcycle, floor", latency=0.4) as camera:
        results = play(camera, map(view, range(10)))
    assert ages(results) == [None] * 4 + [4, 5, 6, 7, 4, 5]
    held, shift = results[7], 7 * STEP
    assert np.array_equal(held.image, view(7))
    assert (
        (held.label[:, : -shift - 4] == key.label[:, shift:-4]).mean() > 0.97 > 0.8 > (held.label == key.label).mean()
    )
    assert held.confidence[:, 6 - shift :].max() < 0.2 and not held.mask[:, 6 - shift :].any()
    assert results[8].mask[:, 6 - shift : -5 * STEP].mean() > 0.3
    assert (held.overlay != held.image).any(-1)[held.mask].mean() > 0.99


def test_a_thing_that_moves_by_itself_takes_its_mask_along_and_a_new_one_gets_none(segmenter):
    cat = cv2.resize(data.chelsea()[:, 75:375], (130, 130))
    frames = [view(0).copy() for _ in range(8)]
    for number, frame in enumerate(frames):
        frame[40:170, 20 + 14 * number : 150 + 14 * number] = cat
    frames[-1][220:300, 280:360] = (0, 255, 255)
    with segmenter.stream("cat, motorcycle", latency=0.4) as camera:
        *_, held = play(camera, frames)
    key = segmenter.segment(frames[0], None, "cat, motorcycle").label
    assert iou(held.label == 0, np.roll(key == 0, 98, 1)) > 0.7
    assert (key[230:290, 290:350] == 1).mean() > 0.9 and not held.mask[230:290, 290:350].any()


def test_a_still_camera_holds_the_networks_very_answer_through_a_change_of_exposure(light):
    with light.stream(latency=0.3) as camera:
        *_, still, darker = play(camera, [view(0)] * 4 + [cv2.convertScaleAbs(view(0), alpha=0.6)])
    own = light.segment(view(0))
    assert np.array_equal(still.label, own.label) and np.allclose(still.confidence, own.confidence)
    assert iou(darker.mask, own.mask) > 0.97


def test_without_latency_each_frame_gets_what_segment_gives(light):
    with light.stream(latency=0) as camera:
        results = play(camera, [view(0), OTHER])
    assert ages(results) == [0, 0] and np.array_equal(results[1].confidence, light.segment(OTHER).confidence)


@pytest.mark.parametrize("after", [OTHER, BLACK, cv2.blur(view(0), (99, 99)), view(0)[:-2]], ids=range(4))
def test_nothing_is_carried_across_a_cut_a_covered_lens_or_a_new_size(light, after):
    with light.stream(latency=0.3) as camera:
        assert ages(play(camera, [view(0)] * 5 + [after] * 5)) == [None] * 3 + [3, 4] + [None] * 4 + [3]


def test_nothing_is_carried_into_a_slow_fade(light):
    with light.stream(latency=2.0, max_age=9) as camera:
        fading = [cv2.convertScaleAbs(view(0), alpha=0.85**step) for step in range(15)]
        results = play(camera, [view(0)] * 21 + fading)
    assert results[22] and not any(results[30:])


@pytest.mark.parametrize("start", [0.05, -50, 50])
def test_nothing_is_carried_across_a_jump_in_time(light, start):
    with light.stream(latency=0.3, max_age=1000) as camera:
        assert play(camera, [view(0)] * 5)[-1]
        assert ages(play(camera, [view(0)] * 4, count(start, 0.1))) == [None] * 3 + [3]


def test_a_slow_camera_is_no_jump_in_time_but_an_answer_expires(light):
    with light.stream(latency=1) as camera:
        assert ages(play(camera, [view(0)] * 4, count(0, 2)))[2:] == [20, 20]
    with light.stream(latency=0.4, max_age=0.55) as camera:
        assert ages(play(camera, [view(0)] * 9))[4:] == [4, 5, None, None, 4]


def test_new_words_drop_what_is_held_and_a_new_threshold_applies_at_once(light):
    with light.stream(latency=0.2) as camera:
        before = play(camera, [view(0)] * 3)[-1]
        light.configure(threshold=1)
        assert not camera.push(view(0), stamp=0.3).mask.any()
        camera.configure(queries="floor", threshold=0.5)
        results = play(camera, [view(0)] * 3, count(0.4, 0.1))
        assert ages(results) == [None, None, 2] and results[2].vocabulary[0].name == "floor"
        camera.configure(queries=None)
        assert camera.vocabulary == before.vocabulary
    assert before.mask.any() and iou(before.mask, results[2].mask) < 0.2


def test_nothing_is_computed_that_nobody_reads_and_a_result_stays_valid(light, encoded):
    buffers = LEFT.copy(), RIGHT.copy()
    with light.stream(calibration=CALIBRATION, latency=0.1) as camera:
        camera.push(*(np.roll(image, 8, 1) for image in buffers), stamp=0)
        result = camera.push(*buffers, stamp=0.1, pose=np.eye(4))
        for buffer in buffers:
            buffer[:] = 0
        camera.push(*buffers, stamp=0.2)
    light.configure(queries="floor", matcher="none")
    assert not encoded and result.mask.any() and len(encoded) == 1 and "match" not in vars(result.sight)
    light.configure(matcher=None)
    np.testing.assert_array_equal(result.disparity, light.segment(LEFT, RIGHT, calibration=CALIBRATION).disparity)
    assert result.objects[0].name == "motorcycle" and 2 < result.objects[0].distance < 3


def test_a_range_limit_goes_by_the_frames_own_depth(light):
    with light.stream(latency=0.1, max_range=3) as camera:
        _, near, far = (
            camera.push(view(0), stamp=number / 10, depth=np.full((HEIGHT, WIDTH), metres))
            for number, metres in enumerate((9.0, 2.0, 4.0))
        )
    assert near.mask.any() and not far.mask.any()


def test_four_streams_from_four_threads_give_what_each_gives_alone(light):
    def labels(words, first):
        with light.stream(words, latency=0.2, threshold=0.3 + first / 10) as camera:
            return [result.label for result in play(camera, map(view, range(first, first + 6))) if result]

    jobs = ["motorcycle", "floor", "wall, bench", "wheel"], range(4)
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(labels, *jobs))
    assert np.shape(together)[:2] == (4, 4) and np.array_equal(together, list(map(labels, *jobs)))


def test_a_live_push_does_not_wait_for_the_network_which_then_takes_the_newest_frame(light, monkeypatch):
    monkeypatch.setattr(pacing, "KEEPING_UP", 0)
    with light.stream() as camera:
        with light.setup.network._turn:
            assert play(camera, map(view, range(4))) == [None] * 4
        settle(camera)
        with light.setup.network._turn:
            held = camera.push(view(4), stamp=0.4)
            assert ages([held]) == [1]
            assert iou(held.mask[:, :-20], np.roll(camera.pace.keys[0].answer.mask, -STEP, 1)[:, :-20]) > 0.97
    with pytest.raises(SenseError, match="closed"):
        camera.push(view(0))


def test_a_network_that_keeps_up_gives_each_frame_its_own_answer(light, monkeypatch):
    monkeypatch.setattr(pacing, "KEEPING_UP", 1e9)
    with light.stream() as camera:
        camera.push(view(0))
        settle(camera)
        with light.setup.network._turn:
            result = camera.push(OTHER)
    assert result.age == 0 and np.array_equal(result.confidence, light.segment(OTHER).confidence)


@pytest.mark.parametrize("as_batch", [False, True])
def test_live_streams_take_turns_and_a_faulty_one_disturbs_none(light, monkeypatch, encoded, as_batch):
    monkeypatch.setattr(light.setup.network, "batches_frames", as_batch)
    frames, words = [view(0), view(9), OTHER], ["motorcycle", "floor", "person"]
    for faulty in ([light.stream(rectify=True)], []):
        cameras, gate = [light.stream(word) for word in words], threading.Event()
        light.turns._thread.submit(gate.wait)
        for camera, frame in [*zip(cameras, frames, strict=True)] * 2:
            camera.push(frame)
        for camera in faulty:
            with pytest.raises(SenseError, match="rectify needs"):
                camera.push(view(0))
        encoded.clear()
        gate.set()
        for camera in (*cameras, *faulty):
            settle(camera)
        assert encoded == ([3] if as_batch and not faulty else [1, 1, 1])
        for camera, frame, word in zip(cameras, frames, words, strict=True):
            assert (camera.pace.keys[0].answer.label == light.segment(frame, None, word).label).mean() > 0.995


def test_the_networks_error_is_raised_by_the_next_push_and_the_stream_lives_on(light, monkeypatch):
    def fail(*_):
        raise SenseError("out of memory")

    with light.stream() as camera:
        with monkeypatch.context() as patch:
            patch.setattr(light.setup.network, "decode", fail)
            camera.push(view(0))
            settle(camera)
        with pytest.raises(SenseError, match="out of memory"):
            camera.push(view(0))
        settle(camera)
        assert camera.push(view(0)).mask.any()


def test_a_change_that_one_stream_cannot_take_changes_nothing(light):
    with light.stream(min_range=4, preset="paper", refine="none") as camera:
        assert camera.plan.setup.network is light.setup.network
        with pytest.raises(SenseError, match="must be below"):
            light.configure(max_range=3, threshold=0.9)
        assert light.settings.threshold == camera.settings.threshold == 0.5
    light.configure(max_range=3)


@pytest.mark.parametrize(
    ("keywords", "pushed", "cause"),
    [
        ({"device": "cpu"}, {}, "all streams share"),
        ({"treshold": 1}, {}, "did you mean"),
        ({"latency": -1}, {}, "0 or more"),
        ({"latency": "0.1"}, {}, "number of seconds"),
        ({"latency": 0.1}, {}, "needs each frame's stamp"),
        ({"queries": ""}, {}, "nothing to look for"),
        ({}, {"stamp": float("nan")}, "number of seconds"),
        ({}, {"pose": np.eye(3)}, "4x4"),
        ({}, {"pose": np.eye(4) + np.eye(4, k=-3)}, "last column"),
    ],
)
def test_a_mistake_is_named(light, keywords, pushed, cause):
    with pytest.raises(SenseError, match=cause), light.stream(**keywords) as camera:
        camera.push(view(0), **pushed)


def test_a_stream_keeps_only_its_last_few_frames(light):
    gc.disable()
    try:
        with light.stream(latency=0.2) as camera:
            results = (camera.push(view(number), stamp=number / 10) for number in range(12))
            sights = [weakref.ref(result.sight) for result in results if result]
            assert sum(sight() is not None for sight in sights) <= 3
    finally:
        gc.enable()


@given(st.integers(1, 900), st.integers(1, 900), st.integers(0, 3))
def test_any_size_is_carried_and_a_still_frame_stays_as_it_is(height, width, shift):
    image = cv2.resize(LEFT, (width, height))
    key, now = Glance(image), Glance(np.roll(image, shift, 1))
    ids = np.arange(height * width, dtype=np.uint16).reshape(height, width)
    flow = Flow().back(now, key)
    if trail := flow is not None and Trail.start(key).advanced(now, flow):
        carried = trail.carry(Labels(ids, np.ones((height, width), np.float32), {}))
        assert carried.ids.shape == ids.shape and 0 <= carried.confidence.min() <= carried.confidence.max() <= 1.0001
    assert shift or np.array_equal(carried.ids, ids)
