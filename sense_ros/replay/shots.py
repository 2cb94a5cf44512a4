"""One pass over a bag's messages, through the assembler."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from sense_ros.camera.assembler import TF_ROLES, Assembler, Shot
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.footage import FALLBACK_RATE
from sense_ros.camera.pairing import SECOND
from sense_ros.camera.source import Source
from sense_ros.camera.topics import Topics
from sense_ros.camera.video import VideoDecoder
from sense_ros.errors import SenseError

MOST_UNPAIRED_LISTED = 20
EARLY_TRANSFORMS = 100  # messages


class Shots:
    """Gives a role, a recording time and an item: a Shot as "shot", or the message of the query or the truth.

    A message that cannot be used goes to `complain`, and the pass goes on.
    """

    def __init__(
        self,
        bag: Source,
        topics: Topics,
        complain: Callable[[str], None],
        calibration: Calibration | None = None,
        tolerance: float = 0.0,
    ) -> None:
        self._bag, self.topics, self._complain, self._fixed_calibration = bag, topics, complain, calibration
        self._next_index = 0  # of the left image after the last one that paired
        self.assembler = Assembler()
        self.assembler.expect(topics.partners, tolerance)
        self.first_unpaired: list[int] = []  # indices of left images

    def __iter__(self) -> Iterator[tuple[str, int, Any]]:
        roles = {topic: role for role, topic in self.topics.used.items()}
        # A recorder subscribes to topics one by one, so the first of these often come just after the first images.
        for topic, role in roles.items():
            if role.endswith("_info") or role in TF_ROLES:
                for message in self._bag.first_messages(topic, EARLY_TRANSFORMS if role in TF_ROLES else 1):
                    self.assembler.add(role, message)
        decoders, time = {role: VideoDecoder() for role in roles.values()}, 0
        for record in self._bag.records(roles):
            role, time = roles[record.topic], record.time
            try:
                messages = decoders[role].images(self._bag.message(record))
            except SenseError as error:
                self.assembler.lefts += role == "left"
                self._complain(f"skipped on {record.topic}: {error}")
            else:
                yield from self._take(role, time, messages)
        for role, decoder in decoders.items():
            yield from self._take(role, time, decoder.finish())
        if missing := decoders["left"].packets and self._bag.counts[self.topics.left] - self.assembler.lefts:
            self._complain(f"{missing:,} packets on {self.topics.left} gave no frame, as before the first key frame")
        self._pass_over(self.assembler.lefts)

    def _take(self, role: str, time: int, messages: list[Any]) -> Iterator[tuple[str, int, Any]]:
        for message in messages:
            if role in ("query", "truth"):
                yield role, time, message
            elif shot := self.assembler.add(role, message):
                self._pass_over(shot.index)
                yield "shot", time, self._calibrated(shot)

    @property
    def unpaired(self) -> dict[str, int]:
        """Messages without a partner, by topic."""
        pairers = self.assembler.pairers
        partners = {self.topics.used[role]: pairer.unpaired[1] for role, pairer in pairers.items()}
        return {self.topics.left: sum(pairer.unpaired[0] for pairer in pairers.values()), **partners} if pairers else {}

    def _pass_over(self, paired_index: int) -> None:
        if self.topics.partners:
            room = MOST_UNPAIRED_LISTED - len(self.first_unpaired)
            self.first_unpaired += range(self._next_index, paired_index)[:room]
            self._next_index = paired_index + 1

    def _calibrated(self, shot: Shot) -> Shot:
        if self.assembler.calibration_fault and not self._fixed_calibration:
            self._complain(f"no 3D output: {self.assembler.calibration_fault}")
        return replace(shot, calibration=self._fixed_calibration or shot.calibration)


def frame_rate(bag: Source, topic: str) -> float:
    """Frames a second at the start of the recording."""
    times = [record.time for record in islice(bag.records([topic]), 30)]
    span = times[-1] - times[0] if times else 0
    return min(max((len(times) - 1) * SECOND / span, 1.0), 120.0) if span > 0 else FALLBACK_RATE
