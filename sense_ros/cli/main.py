"""Picks the subcommand, and turns a user's mistake into one line."""

import argparse
import difflib
import importlib
import io
import logging
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from sense_ros import __version__
from sense_ros.errors import SenseError
from sense_ros.process import spare_full_collections

# Each has a module with EXAMPLE, add_arguments(parser) and run(arguments), imported only when chosen.
COMMANDS = {
    "demo": "segment a real stereo pair through the ROS node",
    "segment": "segment an image or a stereo pair",
    "replay": "segment a bag, a video or a folder of images, without ROS, and write a report",
    "eval": "score weights on a labelled data set",
    "train": "train or fine-tune a head",
    "graph": "list the parts and states of classes, to train DeVLMatch",
    "bench": "time the presets against CLIPSeg",
    "export": "write the network as ONNX",
    "doctor": "check the installation and the camera's topics",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, whose thirty flags would bury the message."""
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`\n")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="sense", description="Segment stereo images by words.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if list(argv[:1]) == [name]:
            command = importlib.import_module(f"sense_ros.cli.{name}")
            command.add_arguments(subparser)
            subparser.epilog = f"example:\n  {command.EXAMPLE}"
            subparser.set_defaults(run=command.run)
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        chosen = subparsers.choices.get(argv[0], parser)
        close = difflib.get_close_matches(unknown[0].lower(), re.findall(r"--[\w-]+", chosen.format_help()), n=1)
        chosen.error(f"unknown argument {unknown[0]!r}" + (f" (did you mean {close[0]}?)" if close else ""))
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    spare_full_collections()
    arguments = parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a query with an accent, in an ASCII locale
    logging.basicConfig(format="sense: %(message)s")
    logging.getLogger("sense_ros").setLevel(logging.INFO)
    try:
        return arguments.run(arguments) or 0
    except (SenseError, OSError) as error:
        print(f"sense: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
