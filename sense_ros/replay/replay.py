"""A pass for each variant of the settings; the best one's bag and video are kept."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from sense_ros.errors import SenseError
from sense_ros.files import write_text
from sense_ros.inference.segmenter import Segmenter
from sense_ros.replay.outcome import Outcome
from sense_ros.replay.passes import Job, Pass, run_pass
from sense_ros.replay.report import render_report
from sense_ros.replay.sweep import parameter_file

REPORT, PARAMETERS = "report.html", "params.yaml"


def replay(
    job: Job, segmenter: Segmenter, variants: Sequence[Mapping[str, Any]], output: Path, stop: Event | None = None
) -> Outcome:
    """Write into the empty folder `output`. Once `stop` is set or the disk is full, what is done is kept."""
    stop, outcome = stop or Event(), Outcome(job)
    with TemporaryDirectory(prefix=".partial-", dir=output) as scratch:
        best, current = Path(scratch, "best"), Path(scratch, "current")
        for variant in variants:
            title = ", ".join(f"{name}={value}" for name, value in variant.items())
            try:
                segmenter.configure(**variant)
                done = run_pass(job, segmenter, title, current, stop)
                outcome.disk_fault = done.disk_fault
                _check_not_empty(job, done, stop)
            except (SenseError, OSError) as error:
                if len(variants) == 1:
                    raise
                outcome.failures.append(f"{title} is left out: {error}")
            else:
                if (stop.is_set() or outcome.disk_fault) and outcome.passes:
                    break  # half a pass does not compare with whole ones
                outcome.passes.append(done)
                if outcome.best is done:
                    shutil.rmtree(best, ignore_errors=True)
                    current.rename(best)
            shutil.rmtree(current, ignore_errors=True)
            if stop.is_set() or outcome.disk_fault:
                break
        if not outcome.passes:
            raise SenseError(outcome.failures[0])
        outcome.interrupted = stop.is_set()
        for path in list(best.iterdir()):
            path.rename(output / path.name)
    texts = {PARAMETERS: parameter_file(outcome.best.given, job.tolerance), REPORT: render_report(outcome)}
    for number, done in enumerate(outcome.passes if len(variants) > 1 else (), 1):
        texts[f"sweep/{number}.yaml"] = parameter_file(done.given, job.tolerance)
    for name, text in texts.items():
        try:
            write_text(output / name, text)
        except OSError as error:
            outcome.failures.append(f"{name} could not be written: {error.strerror}")
    return outcome


def _check_not_empty(job: Job, done: Pass, stop: Event) -> None:
    if done.summary.answers:
        return
    if stop.is_set():
        raise SenseError("interrupted before the first frame")
    if done.disk_fault:
        raise SenseError(f"no frame is kept: {done.disk_fault}")
    if done.summary.frames and not done.summary.problems:
        raise SenseError(f"the bag ends before the first answer, at a latency of {job.latency} s")
    if not all(pairer.paired for pairer in done.shots.assembler.pairers.values()) and not done.summary.problems:
        arrived = done.shots.assembler.why_unpaired(job.topics.used)
        raise SenseError(f"no frame pairs: {arrived}; set --sync-tolerance, or use --right none")
    reasons = [problem for problem, _ in done.summary.problems.most_common(1)] + job.bag.damage
    raise SenseError(f"no frame could be segmented: {'; '.join(reasons)}")
