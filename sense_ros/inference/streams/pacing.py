"""Which of a stream's frames the network takes, and when their answers are there."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise

from sense_ros.inference.setup import labels_together
from sense_ros.inference.streams.moment import Moment

STAMP_ROUNDING = 1e-5  # seconds
KEEPING_UP = 0.9  # the most of a frame period that an answer may take
NICENESS = 2
# Gets the moment, when the network started on it, and what went wrong, on the network's thread.
Listener = Callable[[Moment, float, Exception | None], None]


class Pace:
    """`keys` are the newest moment that is answered and the one that the network is at, where there are such."""

    def __init__(self) -> None:
        self.keys: tuple[Moment | None, Moment | None] = None, None

    @property
    def is_busy(self) -> bool:
        return self.keys[1] is not None

    def offer(self, moment: Moment) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.keys = None, None


class StampPace(Pace):
    """Deterministic. Its only clock is the stamps, so the network is found free at a frame, and starts on that one."""

    def __init__(self, latency: float) -> None:
        super().__init__()
        self._latency = latency

    def offer(self, moment: Moment) -> None:
        answered, running = self.keys
        moment.is_promised = not self._latency
        if running is None or not 0 <= moment.stamp - running.stamp < self._latency - STAMP_ROUNDING:
            if running:
                running.is_answered = True
            self.keys = running or answered, moment


class LivePace(Pace):
    """At most one frame waits for the network: the newest."""

    def __init__(self, turns: "Turns", listener: Listener) -> None:
        super().__init__()
        self._turns, self._listener = turns, listener
        self._arrivals: deque[float] = deque(maxlen=4)
        self._answer_seconds = float("inf")

    @property
    def is_busy(self) -> bool:
        with self._turns.lock:
            return self in self._turns.waiting or self.keys[1] is not None

    def offer(self, moment: Moment) -> None:
        self._arrivals.append(moment.offered_at)
        # The shortest of several, so that a stall of the camera is not taken for a slow camera.
        period = min((later - earlier for earlier, later in pairwise(self._arrivals)), default=0)
        moment.is_promised = not self.is_busy and self._answer_seconds < KEEPING_UP * period
        self._turns.queue(self, moment)

    def close(self) -> None:
        """Waits for the frame that the network is at."""
        with self._turns.lock:
            self._turns.waiting.pop(self, None)
            self._turns.lock.wait_for(lambda: self.keys[1] is None)
            super().close()

    def serve(self, moment: Moment, started: float) -> None:
        fault = None
        try:
            _ = moment.answer.label
            moment.is_answered, self._answer_seconds = True, time.monotonic() - moment.offered_at
        except Exception as error:  # whatever one frame does, the next gets its turn
            fault = error
        with self._turns.lock:
            self._listener(moment, started, fault)
            self.keys = self.keys[0] if fault else moment, None
            self._turns.lock.notify_all()


class Turns:
    """The network's thread. It serves the live streams in turn, or all that wait as one batch."""

    def __init__(self) -> None:
        self.lock = threading.Condition()
        self.waiting: dict[LivePace, Moment] = {}  # a newer frame keeps the older one's place in the line
        self._thread = ThreadPoolExecutor(1, "sense-network", _give_way)

    def queue(self, pace: LivePace, moment: Moment) -> None:
        with self.lock:
            moment.displaced_another = pace in self.waiting
            self.waiting[pace] = moment
        if not moment.displaced_another:
            self._thread.submit(self._serve)

    def _serve(self) -> None:
        with self.lock:
            paces = list(self.waiting)
            if paces and not self.waiting[paces[0]].setup.network.batches_frames:
                del paces[1:]
            turn = {pace: self.waiting.pop(pace) for pace in paces}
            for pace, moment in turn.items():
                pace.keys = pace.keys[0], moment
        started = time.monotonic()
        if len(turn) > 1:
            # After a failure each frame is served alone, which tells whose fault it was.
            with suppress(Exception):
                found = labels_together([(moment.setup, moment.sight) for moment in turn.values()])
                for moment, labels in zip(turn.values(), found, strict=True):
                    moment.answer.labels = labels
        for pace, moment in turn.items():
            pace.serve(moment, started)


def _give_way() -> None:
    """On busy cores, a frame's few milliseconds go before the network and the threads that it starts."""
    if sys.platform == "linux":  # elsewhere it would hold for the whole process
        os.nice(NICENESS)
