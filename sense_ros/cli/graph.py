import argparse
from pathlib import Path

from sense_ros.errors import SenseError
from sense_ros.queries import load_queries, parse_queries

EXAMPLE = 'sense graph conceptnet-assertions-5.7.0.csv.gz -q "forklift, pallet, person" -o graphs.yaml'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("conceptnet", type=Path, help="Its assertions file, or a table of relation, head and tail.")
    parser.add_argument("-q", "--queries", required=True, help="The classes, seen and unseen.")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--states", help="Adjectives, split by commas. Default: those of the shipped graphs.")
    parser.add_argument("--count", type=int, default=20, help="Parts, and states, for each class. Default: 20.")


def run(arguments: argparse.Namespace) -> None:
    names = [query.name for query in load_queries(arguments.queries)]
    if not names or arguments.count < 1:
        raise SenseError("give at least one class, and a --count of at least 1")
    if arguments.output.exists():
        raise SenseError(f"{arguments.output} exists and may hold your edits; choose another output")

    from sense_ros.models.backbone import BACKBONES
    from sense_ros.training.devlmatch.graphs import build_graphs, shipped_states

    states = [state.name.lower() for state in parse_queries(arguments.states or "")] or shipped_states()
    text = BACKBONES["vit-b16"].towers()[1]
    build_graphs(arguments.conceptnet.expanduser(), names, states, arguments.count, text).write(arguments.output)
    print(f"wrote {arguments.output}")
