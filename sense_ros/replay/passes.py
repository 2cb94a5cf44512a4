"""One pass over a bag with one set of settings."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np
from tqdm import tqdm

from sense_ros.camera.assembler import Shot
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.camera.source import Source
from sense_ros.camera.topics import Topics
from sense_ros.errors import SenseError
from sense_ros.inference.segmenter import Segmenter
from sense_ros.inference.streams.moment import Moment
from sense_ros.outputs.messages import FRAME_OUTPUTS, LIVE_OUTPUTS
from sense_ros.queries import Vocabulary, no_label
from sense_ros.replay.recording import record
from sense_ros.replay.shots import Shots, frame_rate
from sense_ros.replay.summary import Summary
from sense_ros.replay.truth import Scorer, Truth


@dataclass(frozen=True)
class Job:
    """What is the same in every pass."""

    bag: Source
    topics: Topics
    truth: Truth | None = None
    calibration: Calibration | None = None  # in place of the recorded one
    tolerance: float = 0.0
    storage: str = "mcap"
    outputs: Collection[str] = tuple(FRAME_OUTPUTS)
    latency: float | None = None  # seconds that an answer takes; None gives every frame its own


@dataclass(frozen=True)
class Pass:
    title: str
    given: dict[str, Any]
    description: str  # of the device and engine
    summary: Summary
    shots: Shots
    scorer: Scorer | None
    disk_fault: str  # why it ended early

    @property
    def miou(self) -> float | None:
        return self.scorer.scores.miou if self.scorer else None


def run_pass(job: Job, segmenter: Segmenter, title: str, folder: Path, stop: Event) -> Pass:
    """Segment every frame, and write the bag and the video into `folder`."""
    summary = Summary(job.bag.counts[job.topics.left])
    shots = Shots(job.bag, job.topics.read_by(segmenter.settings), summary.complain, job.calibration, job.tolerance)
    scorer = Scorer(job.truth, job.tolerance) if job.truth else None
    with (
        segmenter.stream(segmenter.vocabulary or _first_query(job, segmenter), latency=job.latency or 0) as stream,
        record(folder, job.storage, job.outputs, frame_rate(job.bag, job.topics.left)) as recording,
        tqdm(total=summary.expected_frames, desc=title, unit="frame", disable=None) as progress,
    ):

        def segment(shot: Shot, time: int) -> None:
            progress.update(shot.index + 1 - progress.n)
            frame, before = shot.decode(), stream.pace.keys[0]
            moment = stream.offer(lambda: frame, (stamp_of(shot) or time) / SECOND, source=shot)
            if (answered := moment if moment.is_promised else stream.pace.keys[0]) and answered is not before:
                take_answer(answered, time)
            held = stream.follow(moment)
            if held and job.latency is not None:
                recording.add(LIVE_OUTPUTS, shot, time, held)
            # A robot that holds nothing has missed everything, and is scored so.
            overlay = held.overlay if held else moment.sight.left
            label = held.label if held else np.full(overlay.shape[:2], no_label(len(stream.vocabulary)), np.uint16)
            summary.add_frame(shot, time, stream.vocabulary, label, overlay, held.age if held else None)
            recording.video.add(overlay)
            if scorer:
                attempt("not scored", scorer.add_result, shot, label, stream.vocabulary)

        def take_answer(moment: Moment, time: int) -> None:
            start = perf_counter()
            _ = moment.answer.label
            summary.add_answer(time, moment.answer, 1000 * (perf_counter() - start))
            recording.add(FRAME_OUTPUTS, moment.source, time, moment.answer)

        def attempt(outcome: str, step: Callable[..., Any], *arguments: Any) -> None:
            try:
                step(*arguments)
            except SenseError as error:
                summary.complain(f"{outcome}: {error}")

        for role, time, item in shots:
            if stop.is_set() or (role == "shot" and not recording.takes_another_frame()):
                break
            if role == "shot" and not stream.vocabulary:
                summary.complain("frame skipped: the recorded query was empty")
            elif role == "shot":
                attempt("frame skipped", segment, item, time)
            elif role == "query":
                attempt("recorded query refused", stream.look_for, item.data)
            elif scorer:
                attempt("not scored", scorer.add_message, item)
    return Pass(title, dict(segmenter.given), segmenter.description, summary, shots, scorer, recording.fault)


def _first_query(job: Job, segmenter: Segmenter) -> Vocabulary:
    """It also serves the frames that were recorded before it."""
    reason = "they are empty"
    for recorded in job.bag.records([job.topics.query]):
        try:
            if vocabulary := segmenter.check_queries(job.bag.message(recorded).data):
                return vocabulary
        except SenseError as error:
            reason = str(error)
    raise SenseError(f"no recorded query can be used ({reason}); say what to look for with -q")
