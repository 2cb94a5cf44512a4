"""Builds and sends one camera's outputs, on threads that hold up neither the network nor each other."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from rclpy.clock import Clock

from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.errors import SenseError
from sense_ros.nodes.health import Health
from sense_ros.nodes.lane import Lane
from sense_ros.nodes.publishers import Publishers
from sense_ros.outputs.messages import FRAME_OUTPUTS
from sense_ros.process import usable_cores

if TYPE_CHECKING:
    from sense_ros.inference.result import Result
    from sense_ros.inference.streams.moment import Moment
    from sense_ros.inference.streams.stream import Stream

_QUICK = ("live/label", "live/mask", "live/confidence")
_SLOW = ("live/overlay", "live/points")
# After a slow live output, its lane rests this many times as long, which on a few cores leaves them to the network.
_REST = max(0.0, 24 / usable_cores() - 4)


class Delivery:
    def __init__(self, publishers: Publishers, health: Health, clock: Clock) -> None:
        self.is_active = False
        self._publishers, self._health, self._clock = publishers, health, clock
        self._lanes = {name: Lane(f"sense-{name}") for name in ("answer", "live", *_SLOW)}
        self._cloud_due = 0.0

    @property
    def is_busy(self) -> bool:
        return self._lanes["answer"].is_busy

    def stop(self) -> None:
        """Nothing is published once this has returned."""
        self.is_active = False
        for lane in self._lanes.values():
            lane.wait()

    def take_answer(self, moment: Moment, started: float, fault: Exception | None) -> None:
        if fault:
            self._health.count("frames_refused")
            self._report(fault)
            self._publishers.announce(moment.setup.vocabulary, moment.setup.settings.threshold, moment.source.index)
        elif self._queue("answer", self._send_answer, moment, started, time.monotonic()):
            self._health.count("frames_dropped")

    def take_frame(self, stream: Stream, moment: Moment) -> None:
        if self._publishers.wanted((*_QUICK, *_SLOW)):
            self._queue("live", self._send_live, stream, moment)

    def _send_answer(self, moment: Moment, started: float, answered: float) -> None:
        result = moment.answer
        self._publishers.publish(FRAME_OUTPUTS, result, moment.source)
        published = time.monotonic()
        for warning in result.warnings:
            self._health.report(logging.WARNING, warning)
        seconds = {
            "age": (self._clock.now().nanoseconds - stamp_of(moment.source)) / SECOND,
            "latency": published - moment.offered_at,
            "unpack": moment.decoding_seconds,
            "segment": answered - started,
            **{f"segment_{stage}": seconds for stage, seconds in result.seconds.items()},
            "publish": published - answered,
        }
        self._health.count("frames_served")
        self._health.served("", seconds)

    def _send_live(self, stream: Stream, moment: Moment) -> None:
        if (result := stream.follow(moment)) is None:
            return
        self._publishers.publish(_QUICK, result, moment.source)
        self._health.served("live_", {"age": result.age, "latency": time.monotonic() - moment.offered_at})
        if self._publishers.wanted(["live/overlay"]):
            self._queue("live/overlay", self._publishers.publish, ["live/overlay"], result, moment.source)
        is_due = not result.age or (time.monotonic() > self._cloud_due and not self._lanes["live/points"].is_busy)
        if is_due and self._publishers.wanted(["live/points"]):
            self._queue("live/points", self._send_cloud, moment, result)

    def _send_cloud(self, moment: Moment, result: Result) -> None:
        started = time.monotonic()
        self._publishers.publish(["live/points"], result, moment.source)
        rest = _REST if moment.setup.network.device.type == "cpu" else 0
        self._cloud_due = time.monotonic() + rest * (time.monotonic() - started)

    def _queue(self, lane: str, job: Callable[..., None], *arguments: Any) -> bool:
        return self._lanes[lane].offer(partial(self._attempt, partial(job, *arguments)))

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            if self.is_active:
                job()
        except Exception as error:  # whatever one frame does, the next gets its turn
            self._report(error)

    def _report(self, error: Exception) -> None:
        bug = None if isinstance(error, SenseError) else error
        self._health.report(logging.ERROR, f"dropped a frame: {repr(error) if bug else error}", trace=bug)
