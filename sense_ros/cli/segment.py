import argparse
import json
import logging
from pathlib import Path

from sense_ros.cli.flags import add_calibration, add_settings, given_calibration, given_settings
from sense_ros.errors import SenseError

EXAMPLE = 'sense segment left.png right.png -q "road, parked car" -o out'
OUTPUTS = ("label.png", "mask.png", "overlay.png", "legend.json")
log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("left", type=Path, metavar="LEFT", help="the image to label")
    parser.add_argument("right", type=Path, metavar="RIGHT", nargs="?", help="its right view")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help=f"gets {', '.join(OUTPUTS)}"
    )
    add_calibration(parser)
    add_settings(parser, without=["max_age"])


def run(arguments: argparse.Namespace) -> None:
    import numpy as np
    from PIL import Image

    from sense_ros.camera.image_files import read_pair
    from sense_ros.files import atomic_path, write_text
    from sense_ros.queries import load_queries

    settings = given_settings(arguments)
    if not load_queries(settings.get("queries", "")):
        raise SenseError('say what to look for, as in -q "road, parked car"')
    inputs = {path.resolve() for path in (arguments.left, arguments.right) if path}
    if inputs & {(arguments.output / name).resolve() for name in OUTPUTS}:
        raise SenseError(f"writing to {arguments.output} would overwrite an input; choose another folder with -o")
    left, right = read_pair(arguments.left, arguments.right)
    calibration = given_calibration(arguments)

    from sense_ros import Segmenter
    from sense_ros.outputs.legend import legend

    result = Segmenter(**settings).segment(left, right, calibration=calibration)
    for warning in result.warnings:
        log.warning(warning)
    for name, picture in zip(OUTPUTS, (result.label, result.mask * np.uint8(255), result.overlay), strict=False):
        with atomic_path(arguments.output / name) as partial:
            Image.fromarray(picture).save(partial, compress_level=1)
    write_text(arguments.output / "legend.json", json.dumps(legend(result.vocabulary), indent=2, ensure_ascii=False))
    for index, query in enumerate(result.vocabulary):
        print(f"{(result.label == index).mean():6.1%}  {query.name}")
    print(f"wrote {arguments.output / 'overlay.png'}")
