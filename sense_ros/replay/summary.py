"""What the report says about one pass over a bag, kept in a size that does not depend on the bag's length."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from io import BytesIO
from itertools import accumulate

import numpy as np
from PIL import Image

from sense_ros.arrays import Ids, Rgb
from sense_ros.camera.assembler import Shot
from sense_ros.camera.pairing import SECOND
from sense_ros.inference.result import Result
from sense_ros.limits import MAX_PHRASES
from sense_ros.queries import Vocabulary

SAMPLES = 6
SAMPLE_SIZE = 960, 720
MOST_POINTS = 300
MOST_PROBLEMS = 30


class Series:
    """A value over time, averaged over spans that double whenever there are too many."""

    def __init__(self) -> None:
        self._span = 1
        self._sums: dict[int, tuple[int, float, float]] = {}  # by span: frames, their seconds, their values

    def add(self, frame_number: int, second: float, value: float) -> None:
        self._merge(frame_number // self._span, (1, second, value))
        while len(self._sums) > MOST_POINTS:
            before, self._sums, self._span = self._sums, {}, self._span * 2
            for key, sums in before.items():
                self._merge(key // 2, sums)

    def _merge(self, key: int, sums: tuple[int, float, float]) -> None:
        count, seconds, values = self._sums.get(key, (0, 0.0, 0.0))
        self._sums[key] = count + sums[0], seconds + sums[1], values + sums[2]

    @property
    def mean(self) -> float:
        return sum(values for _, _, values in self._sums.values()) / sum(count for count, _, _ in self._sums.values())

    @property
    def stretches(self) -> list[list[tuple[float, float]]]:
        """Seconds and values, in one list for each run of frames that had a value."""
        stretches: list[list[tuple[float, float]]] = []
        for key, (count, seconds, values) in self._sums.items():
            if key - 1 not in self._sums:
                stretches.append([])
            stretches[-1].append((seconds / count, values / count))
        return stretches


@dataclass(frozen=True)
class Thumbnail:
    index: int
    second: float
    jpeg: bytes


@dataclass
class Summary:
    expected_frames: int
    frames: int = 0
    answers: int = 0  # of the network
    held: int = 0  # frames that had a result
    age: Series = field(default_factory=Series)  # seconds
    seconds: float = 0.0  # from the first frame to the last, as recorded
    latency: Series = field(default_factory=Series)  # milliseconds
    stages: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # total seconds
    coverage: dict[str, Series] = field(default_factory=lambda: defaultdict(Series))  # percent, by query
    colors: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    samples: dict[int, Thumbnail] = field(default_factory=dict)  # by part of the bag
    problems: Counter[str] = field(default_factory=Counter)
    _latencies: Counter[float] = field(default_factory=Counter)
    _start: int | None = None

    def add_answer(self, time: int, result: Result, milliseconds: float) -> None:
        self.latency.add(self.answers, self._second(time), milliseconds)
        self._latencies[float(f"{milliseconds:.3g}")] += 1
        for stage, seconds in result.seconds.items():
            self.stages[stage] += seconds
        for warning in result.warnings:
            self.complain(warning)
        self.answers += 1

    def add_frame(
        self, shot: Shot, time: int, vocabulary: Vocabulary, label: Ids, overlay: Rgb, age: float | None
    ) -> None:
        """`age` is None where nothing was held."""
        second = self._second(time)
        if age is not None:
            self.age.add(self.frames, second, age)
            self.held += 1
        areas = np.bincount(label.ravel(), minlength=len(vocabulary))
        for query, area in zip(vocabulary, areas, strict=False):
            if query.name in self.coverage or len(self.coverage) < MAX_PHRASES:
                self.coverage[query.name].add(self.frames, second, 100 * int(area) / label.size)
                self.colors[query.name] = query.color
        if (part := shot.index * SAMPLES // self.expected_frames) not in self.samples:
            picture, jpeg = Image.fromarray(overlay), BytesIO()
            picture.thumbnail(SAMPLE_SIZE)
            picture.save(jpeg, "JPEG", quality=80)
            self.samples[part] = Thumbnail(shot.index, second, jpeg.getvalue())
        self.frames += 1

    def complain(self, problem: str) -> None:
        is_listed = problem in self.problems or len(self.problems) < MOST_PROBLEMS
        self.problems[problem if is_listed else "other problems"] += 1

    def latency_at(self, share: float) -> float:
        """The milliseconds within which that share of the frames was done, to three digits."""
        values = sorted(self._latencies)
        totals = accumulate(self._latencies[value] for value in values)
        return next(value for value, total in zip(values, totals, strict=True) if total >= share * self.answers)

    def _second(self, time: int) -> float:
        self._start = time if self._start is None else self._start
        self.seconds = max(self.seconds, second := (time - self._start) / SECOND)
        return second
