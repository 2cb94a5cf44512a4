"""Plays a moving stereo camera to sense_node, and prints the rates and delays of its live and its own labels."""

import argparse
import os
import time
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from sense_ros.camera.calibration import Calibration
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.camera.sample import panned, sample_pair
from sense_ros.cli.flags import add_settings, given_settings
from sense_ros.evaluation.bench import some_queries
from sense_ros.nodes.client import Client, image_message, node_process, stay_on_this_machine
from sense_ros.outputs.legend import time_fields

SUBSCRIBED = (
    ["label"],
    ["label", "live/label"],
    ["label", "live/label", "live/points"],
    ["label", "live/label", "live/points", "live/overlay", "markers"],
    ["label"],
)
SETTLING_SECONDS = 3


def play(client: Client, pairs: list, outputs: list[str], rate: float, seconds: float) -> dict[str, list[float]]:
    """Each output's delays in milliseconds, from the sending of its frame."""
    delays: dict[str, list[float]] = {output: [] for output in outputs}
    for output, own in delays.items():
        client.subscribe(
            output,
            lambda message, own=own: own.append(
                (time.time_ns() - stamp_of(getattr(message, "markers", [message])[0])) / 1e6
            ),
        )
    client.wait_for(lambda: delays["label"], "the node", 3600, lambda: send(client, pairs[0]))
    start = time.monotonic() + SETTLING_SECONDS
    for frame in range(-round(SETTLING_SECONDS * rate), round(seconds * rate)):
        for own in delays.values() if frame == 0 else ():
            own.clear()
        send(client, pairs[frame % len(pairs)])
        client.spin(max(start + (frame + 1) / rate - time.monotonic(), 0.001))
    return delays


def send(client: Client, pair: list) -> None:
    stamp = time_fields(time.time_ns())
    for side, message in zip(("left", "right"), pair, strict=True):
        message.header.stamp.sec, message.header.stamp.nanosec = stamp["sec"], stamp["nanosec"]
        client.send(f"{side}/image_rect", message)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["640x480", "1280x720"])
    parser.add_argument("--rate", type=float, default=30)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--count", type=int, default=19, help="Number of queries.")
    add_settings(parser, without=["queries"])
    arguments = parser.parse_args()
    settings, namespace = given_settings(arguments), f"/sense_timing_{os.getpid()}"
    stay_on_this_machine()
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(Path(__file__).parents[1] / "config" / "fastdds.xml"))
    with node_process(namespace, {**settings, "queries": some_queries(arguments.count)}) as process:
        for size in arguments.sizes:
            width, height = map(int, size.split("x"))
            views = [panned(view, 60) for view in sample_pair((width, height))]
            pairs = [[image_message(view, SECOND) for view in pair] for pair in zip(*views, strict=True)]
            rig = Calibration(fx=0.6 * width, cx=width / 2, cy=height / 2, baseline=0.2, size=(width, height))
            table = Table("subscribed", "a second", "median ms", title=f"{size} at {arguments.rate:g} Hz")
            for outputs in SUBSCRIBED:
                with Client(namespace, process, settings.get("model", "sense").lower()) as client:
                    client.send_calibration(rig)
                    for output, delays in play(client, pairs, outputs, arguments.rate, arguments.seconds).items():
                        table.add_row(output, f"{len(delays) / arguments.seconds:.2f}", f"{np.median(delays):.0f}")
                table.add_section()
            Console().print(table)
