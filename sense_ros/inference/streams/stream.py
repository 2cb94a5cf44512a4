"""One camera on a segmenter's network."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from sense_ros.arrays import Floats, Rgb
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame, checked_pose
from sense_ros.errors import SenseError
from sense_ros.inference.result import Result
from sense_ros.inference.setup import Setup
from sense_ros.inference.streams.carrier import Carrier
from sense_ros.inference.streams.moment import Moment
from sense_ros.inference.streams.pacing import Listener, LivePace, StampPace
from sense_ros.queries import Queries, Vocabulary
from sense_ros.settings import NetworkSettings, Settings
from sense_ros.stereo.freezing import FreezeWatch

if TYPE_CHECKING:
    from sense_ros.inference.segmenter import Segmenter

# A gap between stamps is a jump in time when it is longer than this many seconds, and this many times the gap before.
JUMP_SECONDS, JUMP_FACTOR = 1.0, 3


class Plan(NamedTuple):
    overrides: dict[str, Any]
    words: Vocabulary | None  # None follows the segmenter's
    setup: Setup


class Stream:
    """Made by `Segmenter.stream`. Push to it from one thread at a time."""

    def __init__(
        self, segmenter: Segmenter, calibration: Calibration | None, latency: float | None, listener: Listener | None
    ) -> None:
        self.calibration, self.plan = calibration, Plan({}, None, segmenter.setup)
        self._segmenter, self._carrier, self._watch = segmenter, Carrier(), FreezeWatch()
        self._faults: list[Exception] = []
        self._is_open, self._count, self._era, self._gap = True, 0, 0, 0.0
        self._last: tuple[float, Vocabulary] | None = None
        faults = self._faults
        listener = listener or (lambda _, __, fault: faults.append(fault) if fault else None)
        self.pace = LivePace(segmenter.turns, listener) if latency is None else StampPace(_seconds("latency", latency))
        if latency is not None and latency < 0:
            raise SenseError(f"latency must be 0 or more seconds, not {latency}")

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Its results stay valid."""
        self._is_open = False
        self._segmenter.forget(self)
        self.pace.close()
        self._carrier = Carrier()

    @property
    def settings(self) -> Settings:
        return self.plan.setup.settings

    @property
    def vocabulary(self) -> Vocabulary:
        return self.plan.setup.vocabulary

    def configure(self, **changes: Any) -> None:
        """Change this stream's settings; None returns one to the segmenter's. After an error, nothing has changed."""
        self._segmenter.change({}, {self: changes})

    def look_for(self, queries: Queries) -> None:
        """Change the words. Unlike `configure`, it opens no file."""
        self.configure(queries=self._segmenter.check_queries(queries))

    def push(
        self,
        left: Rgb,
        right: Rgb | None = None,
        *,
        stamp: float | None = None,
        pose: Floats | None = None,
        disparity: Floats | None = None,
        depth: Floats | None = None,
    ) -> Result | None:
        """The result for this very frame, or None while there is nothing to stand on.

        `stamp` is in seconds, and in a live stream it defaults to now. `pose` is the left optical frame in the world.
        """
        frame = Frame(left, right, disparity, depth, self.calibration).copy()
        if stamp is None and isinstance(self.pace, StampPace):
            raise SenseError("a stream with a latency needs each frame's stamp, in seconds")
        self.plan.setup.check(frame)
        moment = self.offer(lambda: frame, time.monotonic() if stamp is None else stamp, pose)
        if self._faults:
            raise self._faults.pop()
        return self.follow(moment)

    def offer(
        self, decode: Callable[[], Frame], stamp: float, pose: Floats | None = None, source: Any = None
    ) -> Moment:
        """The half of `push` that costs nothing: it lets the network have the frame."""
        if not self._is_open:
            raise SenseError("the stream is closed")
        stamp, pose, setup = _seconds("stamp", stamp), checked_pose(pose), self.plan.setup
        if self._last:
            gap, longest = stamp - self._last[0], max(JUMP_SECONDS, JUMP_FACTOR * self._gap)
            self._era += not 0 <= gap <= longest or setup.vocabulary != self._last[1]
            self._gap = gap
        self._last, self._count = (stamp, setup.vocabulary), self._count + 1
        moment = Moment(decode, setup, self._watch, stamp, self._gap, self._count, self._era, pose, source)
        self.pace.offer(moment)
        return moment

    def follow(self, moment: Moment) -> Result | None:
        """The other half. Another thread may call it, for some of the moments, in their order."""
        return self._carrier.result(moment, self.pace.keys)

    def planned(self, shared: Setup, changes: Mapping[str, Any]) -> Plan:
        """What `changes` would make of it, over the segmenter's setup `shared`."""
        if names := [name for name in changes if name.strip().lower() in NetworkSettings.model_fields]:
            raise SenseError(f"{names[0]} belongs to the network, which all streams share; give it to the Segmenter")
        overrides = {name: value for name, value in {**self.plan.overrides, **changes}.items() if value is not None}
        queries = overrides.pop("queries", None)
        words = self.plan.words if "queries" not in changes else None if queries is None else shared.words(queries)
        setup = shared.overridden(overrides, self.plan.setup.rig)
        own = setup if words is None else replace(setup, vocabulary=shared.network.check_words(words))
        return Plan(overrides, words, own)


def _seconds(name: str, value: Any) -> float:
    if isinstance(value, str | bool) or not hasattr(value, "__float__") or not math.isfinite(value):
        raise SenseError(f"{name} must be a number of seconds, not {value!r:.60}")
    return float(value)
