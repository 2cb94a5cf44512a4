"""sense eval"""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from sense_ros.cli.flags import add_settings, given_settings
from sense_ros.datasets import FORMATS, Dataset, format_of, open_dataset
from sense_ros.errors import SenseError
from sense_ros.files import write_text
from sense_ros.queries import Queries, Vocabulary, load_queries, parse_queries

if TYPE_CHECKING:
    from sense_ros.evaluation.protocols import Scores

EXAMPLE = "sense eval ~/data/kitti2015 --format kitti --weights head.safetensors -o scores"
TITLES = {"miou": "mIoU", "iou_fg": "IoU-FG", "ap": "AP", "false_alarms": "false alarms"}
MOST_PICTURES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, help="The data set's folder.")
    parser.add_argument("--format", default="auto", help=f"One of {', '.join(FORMATS)}. Default: auto, by the layout.")
    parser.add_argument("--split", help="Default: the whole of a folder, and the split that is scored otherwise.")
    parser.add_argument("--phrases", action="store_true", help="Ask for one class at a time, not for all at once.")
    parser.add_argument(
        "--unseen",
        nargs="?",
        const="",
        metavar="NAMES",
        help="Also give seen, unseen and harmonic mIoU. Without names, the split of VOC or COCO-Stuff.",
    )
    parser.add_argument("--limit", type=int, metavar="N", help="Score N frames, spread evenly over the set.")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="Write scores.json and worst.jpg here.")
    parser.add_argument("--worst", type=int, default=8, metavar="N", help="Frames in worst.jpg. Default: 8.")
    parser.add_argument(
        "-q",
        "--queries",
        default=argparse.SUPPRESS,
        help='The classes to score, with phrases for them if wanted: {"road": "a paved road"}. Default: all, by name.',
    )
    add_settings(parser, without=("queries", "rectify", "baseline", "max_age"))


def run(arguments: argparse.Namespace) -> None:
    settings = given_settings(arguments)
    if arguments.limit is not None and arguments.limit < 1:
        raise SenseError("--limit must be at least 1")
    if not 1 <= arguments.worst <= MOST_PICTURES:
        raise SenseError(f"--worst must be from 1 to {MOST_PICTURES}")
    format = format_of(arguments.format, arguments.root)
    dataset = open_dataset(format, arguments.root, arguments.split)
    count = min(arguments.limit or len(dataset.frames), len(dataset.frames))
    dataset = replace(dataset, frames=[dataset.frames[i * len(dataset.frames) // count] for i in range(count)])
    dataset.check()
    vocabulary = _vocabulary(dataset, settings.pop("queries", ""))
    unseen = None if arguments.unseen is None else _unseen(arguments.unseen or dataset.unseen, vocabulary)
    by_phrase = arguments.phrases or not dataset.names
    if not by_phrase and len(vocabulary) == len(dataset.names) > 1:
        settings.setdefault("threshold", 0.0)
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)

    from sense_ros import Segmenter
    from sense_ros.evaluation.metrics import zero_shot
    from sense_ros.evaluation.protocols import score_classes, score_phrases
    from sense_ros.evaluation.worst_frames import WorstFrames

    segmenter, worst = Segmenter(**settings), WorstFrames(arguments.worst if arguments.output else 0)
    scores = (score_phrases if by_phrase else score_classes)(segmenter, dataset, vocabulary, worst)
    if scores.summary["miou"] is None:
        raise SenseError(f"no frame of {arguments.root} has a labelled pixel of the classes or phrases to score")
    if unseen:
        scores.summary.update(zero_shot(scores.ious, unseen))
    _print_table(scores, per_class=bool(dataset.names))
    if arguments.output:
        record = {
            "data": {"format": format, "root": str(arguments.root), "split": arguments.split},
            "settings": segmenter.settings.model_dump(exclude={"queries"}),
            "queries": {query.name: query.phrases for query in vocabulary},
            **asdict(scores),
        }
        write_text(arguments.output / "scores.json", json.dumps(record, indent=2) + "\n")
        worst.save(arguments.output / "worst.jpg")


def _vocabulary(dataset: Dataset, queries: Queries) -> Vocabulary:
    vocabulary = load_queries(queries)
    if vocabulary and not dataset.names:
        raise SenseError("this set brings its own phrases; leave out --queries")
    names = [name.casefold() for name in dataset.names.values()]
    for query in vocabulary:
        if query.name.casefold() not in names:
            closest = get_close_matches(query.name.casefold(), names, n=1, cutoff=0)[0]
            example = json.dumps({closest: query.name}, ensure_ascii=False)
            raise SenseError(f"the set has no class {query.name!r}; to ask for a class in other words, write {example}")
    return vocabulary or parse_queries(list(dataset.names.values()))


def _unseen(names: Queries, vocabulary: Vocabulary) -> set[str]:
    scored = {query.name.casefold(): query.name for query in vocabulary}
    wanted = {query.name.casefold() for query in parse_queries(names)}
    if not wanted:
        raise SenseError("this format has no published split; name the classes after --unseen")
    if missing := wanted - scored.keys():
        raise SenseError(f"--unseen: {min(missing)!r} is not among the classes scored")
    return {scored[name] for name in wanted}


def _print_table(scores: Scores, per_class: bool) -> None:
    from sense_ros.cli.tables import print_table

    summary = [(TITLES.get(key, key), score) for key, score in scores.summary.items() if score is not None]
    print(f"{len(scores.frames)} frames, {scores.protocol}")
    print_table(["", "%"], list(scores.ious.items()) if per_class else [], summary)
