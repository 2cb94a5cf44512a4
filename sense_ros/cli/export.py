import argparse
from pathlib import Path

from sense_ros.cli.flags import add_settings, given_settings
from sense_ros.errors import SenseError
from sense_ros.settings import Settings

EXAMPLE = "sense export -o out/onnx"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out/onnx"), metavar="DIR", help="gets encoder.onnx and head.onnx"
    )
    parser.add_argument("--int8", action="store_true", help="quantise the encoder, for a CPU like this one")
    add_settings(parser, without=Settings.model_fields.keys() - {"model", "weights"})


def run(arguments: argparse.Namespace) -> None:
    settings = Settings.of(given_settings(arguments))

    from sense_ros.inference.engines.choice import EXPORTER, lacking
    from sense_ros.inference.engines.graphs import export
    from sense_ros.models.loading import load_model

    if needed := lacking(EXPORTER):
        raise SenseError(f"export needs {needed}")
    model = load_model(settings.weights, settings.model)
    if arguments.int8 and not model.head.config.has_int8:
        raise SenseError("the encoder of these weights has no int8 form")
    for name, part in (("encoder", "encoder-int8" if arguments.int8 else "encoder"), ("head", "head")):
        export(model, part, path := arguments.output / f"{name}.onnx")
        print(f"wrote {path}")
