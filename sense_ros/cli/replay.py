"""sense replay"""

from __future__ import annotations

import argparse
import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from sense_ros.camera.catalogue import Catalogue
from sense_ros.camera.topics import NONE, Topics, find_topics, flag
from sense_ros.cli.flags import add_calibration, add_settings, given_calibration, given_settings
from sense_ros.errors import SenseError
from sense_ros.queries import load_queries
from sense_ros.replay.sweep import parse_sweeps
from sense_ros.settings import Settings

if TYPE_CHECKING:
    from sense_ros.camera.source import Source
    from sense_ros.replay.outcome import Outcome

EXAMPLE = 'sense replay drive/ -q "road, car" --truth labels/ --sweep threshold=0.3,0.5 -o results'
TOPIC_FLAGS = {
    "left": "The left images.",
    "right": "The right images; none runs on the left alone.",
    "depth": "Depth images, in place of --right.",
    "disparity": "DisparityImages, in place of --right.",
    "left_info": "The left CameraInfo.",
    "right_info": "The right CameraInfo.",
    "depth_info": "The CameraInfo of depth that is not aligned with the left images.",
    "query": "Recorded queries. With -q they are followed only if this is given.",
}
log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="A bag, a video file or a folder of images.")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="A new or empty folder. Default: BAG_sense.")
    parser.add_argument(
        "--sweep", action="append", default=[], metavar="NAME=A,B", help="Compare a setting's values. May be repeated."
    )
    parser.add_argument(
        "--latency",
        type=float,
        metavar="SECONDS",
        help="Show and score what a robot would have held if each answer took this long.",
    )
    parser.add_argument("--truth", metavar="TOPIC|DIR", help="Label images to score against.")
    parser.add_argument("--classes", type=Path, metavar="FILE", help="The names of the truth's ids, as a classes.txt.")
    add_calibration(parser)
    parser.add_argument(
        "--sync-tolerance",
        type=float,
        default=0.0,
        metavar="SECONDS",
        help="How far apart a pair's stamps may be. Default: a third of the frame period, at most 0.01.",
    )
    parser.add_argument("--storage", choices=("mcap", "sqlite3"), default="mcap", help="Of the output. Default: mcap.")
    parser.add_argument("--outputs", metavar="NAMES", help="The topics to write, such as label,overlay. Default: all.")
    topics = parser.add_argument_group("topics, found unless given")
    for role, summary in TOPIC_FLAGS.items():
        topics.add_argument(flag(role), dest=f"{role}_topic", default="", metavar="TOPIC", help=summary)
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from sense_ros.camera.recordings import open_recording
    from sense_ros.replay.truth import Truth

    given = given_settings(arguments)
    variants, outputs = parse_sweeps(arguments.sweep, given), _outputs(arguments.outputs)
    _check_flags(arguments)
    calibration = given_calibration(arguments)
    with open_recording(arguments.bag) as bag:
        output = arguments.output or Path(f"{bag.path.resolve().stem}_sense")
        if output.exists() and (not output.is_dir() or any(output.iterdir())):
            raise SenseError(
                f"{output} exists and is not an empty folder; nothing is overwritten, so choose another -o"
            )
        truth_folder = Path(arguments.truth) if arguments.truth and Path(arguments.truth).is_dir() else None
        topics = _topics(arguments, bag, [Settings.of({**given, **variant}) for variant in variants], truth_folder)
        truth = Truth.of(truth_folder, arguments.classes) if arguments.truth else None
        log.info("reading %s", ", ".join(f"{topic!r} as {role}" for role, topic in topics.used.items()))
        output.mkdir(parents=True, exist_ok=True)

        from sense_ros import Segmenter
        from sense_ros.replay.passes import Job
        from sense_ros.replay.replay import REPORT, replay

        job = Job(
            bag, topics, truth, calibration, arguments.sync_tolerance, arguments.storage, outputs, arguments.latency
        )
        segmenter = Segmenter(**{**given, **variants[0]})
        with _stop_on_signals() as (stop, heard):
            outcome = replay(job, segmenter, variants, output, stop)
    _print_outcome(outcome)
    if (output / REPORT).exists():
        print(f"report: {output / REPORT}")
    return 128 + heard[0] if outcome.interrupted else 1 if outcome.failures or outcome.disk_fault else 0


def _check_flags(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.sync_tolerance <= 10:
        raise SenseError("--sync-tolerance must be from 0 to 10 seconds")
    if not 0 <= (arguments.latency or 0) <= 60:
        raise SenseError("--latency must be from 0 to 60 seconds")
    if arguments.classes and not arguments.truth:
        raise SenseError("--classes names the ids of --truth, which is not given")


def _outputs(listed: str | None) -> list[str]:
    from sense_ros.outputs.messages import FRAME_OUTPUTS

    names = listed.lower().replace(",", " ").split() if listed else list(FRAME_OUTPUTS)
    if unknown := [name for name in names if name not in FRAME_OUTPUTS]:
        raise SenseError(f"there is no output {unknown[0]!r}; the outputs are {', '.join(FRAME_OUTPUTS)}")
    return names


def _topics(arguments: argparse.Namespace, bag: Source, variants: list[Settings], truth_folder: Path | None) -> Topics:
    given = {role: getattr(arguments, f"{role}_topic") for role in TOPIC_FLAGS}
    if has_queries := bool(load_queries(variants[0].queries)):
        given["query"] = given["query"] or NONE
    if arguments.truth and not truth_folder:
        if not {arguments.truth, f"/{arguments.truth}"} & bag.types.keys():
            raise SenseError(f"--truth {arguments.truth} is neither a folder nor a topic of the bag")
        given["truth"] = arguments.truth
    topics = find_topics(Catalogue(bag.types, bag), Topics(**given), variants)
    if not has_queries and not topics.query:
        raise SenseError('the bag has no recorded query; say what to look for, as in -q "road, car"')
    return topics


@contextmanager
def _stop_on_signals() -> Iterator[tuple[Event, list[int]]]:
    """A signal ends the replay after the current frame, so that its files are whole. A second Ctrl-C aborts."""
    stop, heard = Event(), []

    def interrupt(number: int, _: object) -> None:
        heard.append(number)
        if len(heard) == 1:
            stop.set()
        if number == signal.SIGINT:
            signal.signal(number, before[signal.SIGINT])

    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    numbers = (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP]))
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield stop, heard
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _print_outcome(outcome: Outcome) -> None:
    from sense_ros.cli.tables import print_table

    for notice in outcome.notices:
        log.warning("%s", "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in notice))
    rows = [
        (done.title or "as given", f"{done.summary.frames:,}", f"{done.summary.latency_at(0.5):,.0f}", done.miou)
        for done in outcome.passes
    ]
    print_table(["settings", "frames", "median ms", "mIoU"], rows)
    if len(rows) > 1:
        print(f"kept: {outcome.best.title}")
