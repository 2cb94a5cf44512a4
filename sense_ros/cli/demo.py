"""Starts the node, plays a real stereo pair and a query to it, and saves what comes back."""

import argparse
import json
import os
import time
from importlib.util import find_spec
from pathlib import Path

from sense_ros.cli.flags import add_settings, given_settings
from sense_ros.errors import SenseError
from sense_ros.files import atomic_path

EXAMPLE = 'sense demo -q "motorcycle, floor"'
QUERIES = "motorcycle, cardboard box"
_PATIENCE = 3600  # seconds; the first run downloads the backbone


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("out/demo"), help="Folder for overlay.png.")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    if not find_spec("rclpy"):
        raise SenseError('the demo needs ROS 2: source it, or pip install "sense_ros[demo]"')
    from PIL import Image

    from sense_ros.camera.images import decode_image
    from sense_ros.camera.sample import CALIBRATION, sample_pair
    from sense_ros.nodes.client import Client, node_process, stay_on_this_machine
    from sense_ros.queries import load_queries

    # One frame does not repay the minutes that building an engine takes.
    settings = {"engine": "torch", **given_settings(arguments)}
    vocabulary = load_queries(settings.pop("queries", QUERIES))
    if not vocabulary:
        raise SenseError(f'there is nothing to look for: give queries, such as "{QUERIES}"')
    query = json.dumps({query.name: {"phrases": query.phrases, "color": query.color} for query in vocabulary})
    left, right = sample_pair()
    namespace = f"/sense_demo_{os.getpid()}"
    stay_on_this_machine()
    with (
        node_process(namespace, settings) as process,
        Client(namespace, process, settings.get("model", "sense").lower()) as client,
    ):
        overlays, markers, health = client.listen("overlay"), client.listen("markers"), client.listen_to_health()
        client.send_query(query)

        def play() -> None:
            client.send_calibration(CALIBRATION)
            client.send_pair(left, right, time.time_ns())

        def answered() -> bool:
            if health and (health[-1]["frames_refused"], health[-1]["queries_refused"]) != ("0", "0"):
                raise SenseError(health[-1]["message"])
            return bool(overlays and markers)

        client.wait_for(answered, "the overlay", _PATIENCE, play)
    path = arguments.output / "overlay.png"
    with atomic_path(path) as partial:
        Image.fromarray(decode_image(overlays[-1])).save(partial)
    print(
        "found:", ", ".join(marker.text for marker in markers[-1].markers if marker.text) or "nothing with a distance"
    )
    print(f"wrote {path}")
