"""The one thread that touches the Segmenter."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from rclpy.clock import Clock

from sense_ros.camera.assembler import Shot
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.errors import SenseError
from sense_ros.nodes.health import Health
from sense_ros.nodes.publishers import Publishers
from sense_ros.queries import Vocabulary

if TYPE_CHECKING:
    from sense_ros.inference.segmenter import Segmenter

T = TypeVar("T")


class Worker:
    """Jobs run in order, so a change of settings falls between two frames. At most one frame waits: the newest."""

    def __init__(self, publishers: Publishers, health: Health, clock: Clock) -> None:
        self.segmenter: Segmenter | None = None
        self.active = False
        self._publishers, self._health, self._clock = publishers, health, clock
        self._thread = ThreadPoolExecutor(1, "inference")
        self._lock = threading.Lock()
        self._waiting: tuple[Shot, float] | None = None
        self._is_queued = False
        self._vocabulary: Vocabulary = ()

    def load(self, settings: dict[str, Any]) -> Segmenter:
        from sense_ros.inference.engines.engine import Engine
        from sense_ros.inference.segmenter import Segmenter

        Engine.background = True
        self.segmenter = self.call(lambda: Segmenter(**settings))
        return self.segmenter

    def call(self, job: Callable[[], T]) -> T:
        return self._thread.submit(job).result()

    def start(self) -> None:
        self.active = True
        self._wake()

    def stop(self) -> None:
        """Nothing is published once this has returned."""
        self.active = False
        self.call(lambda: None)

    def look_for(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._wake()

    def offer(self, frame: Shot) -> None:
        self._health.count("frames_received")
        with self._lock:
            if self._waiting:
                self._health.count("frames_dropped")
            self._waiting = (frame, time.monotonic())
        self._wake()

    def _wake(self) -> None:
        with self._lock:
            if not self._is_queued:
                self._is_queued = True
                self._thread.submit(self._step)

    def _step(self) -> None:
        with self._lock:
            waiting, self._waiting, self._is_queued = self._waiting, None, False
        if not self.active or (segmenter := self.segmenter) is None:
            return
        vocabulary = self._vocabulary
        try:
            if waiting and vocabulary and self._publishers.wanted():
                self._serve(segmenter, vocabulary, *waiting)
            else:
                self._publishers.announce(vocabulary, segmenter.settings.threshold)
        except Exception as error:  # whatever one frame does, the next gets its turn
            is_bug = not isinstance(error, SenseError)
            self._health.count("frames_refused")
            self._health.report(logging.ERROR, f"dropped a frame: {repr(error) if is_bug else error}", trace=is_bug)
            self._publishers.announce(vocabulary, segmenter.settings.threshold)

    def _serve(self, segmenter: Segmenter, vocabulary: Vocabulary, frame: Shot, arrived: float) -> None:
        started = time.monotonic()
        inputs = frame.decode()
        decoded = time.monotonic()
        result = segmenter.segment(queries=vocabulary, **vars(inputs))
        segmented = time.monotonic()
        self._publishers.announce(vocabulary, segmenter.settings.threshold, frame.left)
        self._publishers.publish(result, frame.left)
        published = time.monotonic()
        for warning in result.warnings:
            self._health.report(logging.WARNING, warning)
        self._health.served(
            {
                "age": (self._clock.now().nanoseconds - stamp_of(frame)) / SECOND,
                "latency": published - arrived,
                "unpack": decoded - started,
                "segment": segmented - decoded,
                **{f"segment_{stage}": seconds for stage, seconds in result.seconds.items()},
                "publish": published - segmented,
            }
        )
