"""One frame of a stream."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sense_ros.arrays import Floats
from sense_ros.camera.frame import Frame
from sense_ros.inference.result import Result
from sense_ros.inference.setup import Setup
from sense_ros.inference.streams.flow import Glance
from sense_ros.lazy import lazy
from sense_ros.stereo.freezing import FreezeWatch
from sense_ros.stereo.sight import Sight


@dataclass(eq=False)
class Moment:
    """It is decoded only if the network or a reader takes it."""

    decode: Callable[[], Frame]
    setup: Setup
    watch: FreezeWatch
    stamp: float
    gap: float  # seconds since the frame before
    number: int
    era: int  # nothing is carried from one era to the next
    pose: Floats | None = None
    source: Any = None  # the caller's, such as the frame's messages
    offered_at: float = field(default_factory=time.monotonic)
    is_promised: bool = False  # its own answer is there before the next frame
    is_answered: bool = False
    displaced_another: bool = False
    decoding_seconds: float = 0.0

    @lazy
    def sight(self) -> Sight:
        started = time.monotonic()
        frame = self.decode()
        self.decoding_seconds = time.monotonic() - started
        return Sight(frame, self.setup.rig, self.watch)

    @lazy
    def glance(self) -> Glance:
        return Glance(self.sight.left)

    @lazy
    def answer(self) -> Result:
        """The network runs when its labels are first read."""
        setup = self.setup
        return Result(self.sight, setup.vocabulary, setup.settings, partial(setup.labels, self.sight), pose=self.pose)
