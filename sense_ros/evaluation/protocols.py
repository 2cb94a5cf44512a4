"""The two ways to score a data set: all classes at once, or one phrase at a time."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from sense_ros.arrays import Mask
from sense_ros.datasets import VOID, Dataset, Sample
from sense_ros.errors import naming
from sense_ros.evaluation.metrics import ClassScores, PhraseScores, mean, truth_as_label
from sense_ros.evaluation.worst_frames import WorstFrames
from sense_ros.inference.result import Result
from sense_ros.inference.segmenter import Segmenter
from sense_ros.queries import Query, Vocabulary, parse_queries

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    """In percent, or None where there was nothing to count."""

    protocol: str
    summary: dict[str, float | None]
    ious: dict[str, float | None]  # by class or phrase
    frames: dict[str, float | None]  # each frame's own mean IoU


def score_classes(segmenter: Segmenter, dataset: Dataset, vocabulary: Vocabulary, worst: WorstFrames) -> Scores:
    closed = segmenter.settings.threshold == 0
    scores, frames, runner = ClassScores(closed=closed), {}, _Runner(segmenter)
    for name, sample in _samples(dataset):
        assert sample.labels is not None
        (result,) = runner.results(name, sample, vocabulary, apart=False)
        frames[name] = scores.add(result.label, vocabulary, sample.labels, dataset.names)
        worst.offer(frames[name], name, result, truth_as_label(sample.labels, dataset.names, vocabulary), vocabulary)
    protocol = "closed set" if closed else f"open set, threshold {segmenter.settings.threshold:g}"
    return Scores(protocol, {"miou": scores.miou}, scores.ious, frames)


def score_phrases(segmenter: Segmenter, dataset: Dataset, vocabulary: Vocabulary, worst: WorstFrames) -> Scores:
    """Each phrase of each frame; in a set of classes, each class that is present and one that is absent."""
    scores, frames, runner, random = PhraseScores(), {}, _Runner(segmenter), np.random.default_rng(0)
    for name, sample in _samples(dataset):
        asked: list[tuple[Query, Mask | None]]  # None for an absent class
        if sample.labels is None:
            scored = np.ones(sample.left.shape[:2], bool)
            asked = [(parse_queries([phrase])[0], mask) for phrase, mask in sample.phrases.items() if mask.any()]
        else:
            scored, wanted = sample.labels != VOID, truth_as_label(sample.labels, dataset.names, vocabulary)
            is_present = np.bincount(wanted.ravel(), minlength=len(vocabulary))[: len(vocabulary)] > 0
            asked = [(vocabulary[index], wanted == index) for index in np.flatnonzero(is_present)]
            if not is_present.all():
                asked.append((vocabulary[random.choice(np.flatnonzero(~is_present))], None))
        # By number, as two phrases of a frame may differ in their case alone.
        numbered = [replace(query, name=str(number)) for number, (query, _) in enumerate(asked)]
        ious, results = [], runner.results(name, sample, numbered, apart=True) if asked else ()
        for (query, truth), result in zip(asked, results, strict=True):
            if truth is None:
                scores.add_absent(result.mask)
                continue
            ious.append(scores.add(query.name, result.mask, result.confidence, truth, scored))
            worst.offer(
                ious[-1], f"{name}: {query.name}", result, np.where(truth, np.uint8(0), np.uint8(255)), (query,)
            )
        frames[name] = mean(ious)
    return Scores(f"phrases, threshold {segmenter.settings.threshold:g}", scores.summary, scores.ious, frames)


def _samples(dataset: Dataset) -> Iterator[tuple[str, Sample]]:
    return ((frame.name, frame.load()) for frame in tqdm(dataset.frames, unit="frame", disable=None, leave=False))


class _Runner:
    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._warned = False

    def results(self, name: str, sample: Sample, queries: Sequence[Query], apart: bool) -> Iterator[Result]:
        """One for all the queries, or one for each."""
        # A set's own disparity or depth is ground truth, so the model sees it only when that is asked for.
        segmenter, matcher = self._segmenter, self._segmenter.settings.matcher
        given = {matcher: getattr(sample, matcher)} if matcher in ("disparity", "depth") else {}
        inputs = sample.left, sample.right, queries
        with naming(f"frame {name}"):
            for result in segmenter.segment_each(*inputs, **given) if apart else [segmenter.segment(*inputs, **given)]:
                if result.warnings and not self._warned:
                    log.warning("frame %s: %s", name, "; ".join(result.warnings))
                    self._warned = True
                yield result
