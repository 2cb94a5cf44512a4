"""Checks the installation and a camera's topics, and prints the fix for each finding."""

import argparse
import os
import re
from collections.abc import Iterator
from importlib.util import find_spec

from sense_ros.camera.topics import NODE_TOPICS, Topics
from sense_ros.cli.checks import Finding, installation
from sense_ros.cli.flags import add_settings, given_settings
from sense_ros.errors import SenseError
from sense_ros.limits import check_image_size
from sense_ros.settings import Settings

EXAMPLE = "sense doctor --left /stereo/left/image_rect --right /stereo/right/image_rect"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefetch", action="store_true", help="Download and build all that these settings need.")
    parser.add_argument("--size", default="640x480", metavar="WxH", help="The camera's image size, for --prefetch.")
    parser.add_argument("--left", metavar="TOPIC", help="The left image; with it, the topics are checked too.")
    partner = parser.add_mutually_exclusive_group()
    partner.add_argument(
        "--right", metavar="TOPIC", help="The right image. Default: the partner that the node would take."
    )
    partner.add_argument("--depth", metavar="TOPIC", help="A depth image.")
    partner.add_argument("--disparity", metavar="TOPIC", help="A DisparityImage.")
    for side in ("left", "right", "depth"):
        parser.add_argument(f"--{side}-info", metavar="TOPIC", help=f"Default: camera_info beside the {side} image.")
    parser.add_argument("--seconds", type=int, default=5, help="How long to listen. Default: 5.")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    failed = False
    for finding in _findings(arguments):
        print(f"{finding.level:8}{finding.text}" + (f"\n{'':8}fix: {finding.fix}" if finding.fix else ""), flush=True)
        failed |= finding.level == "error"
    return int(failed)


def _findings(arguments: argparse.Namespace) -> Iterator[Finding]:
    settings, size, topics = given_settings(arguments), _size(arguments.size), _topics(arguments)
    if not arguments.prefetch:
        # Look, without downloading or building. huggingface_hub reads this as it is imported.
        os.environ["HF_HUB_OFFLINE"] = "1"
        settings.setdefault("engine", "torch")
    libraries = list(installation.check_libraries())
    yield from libraries
    yield from installation.check_ros()
    yield from installation.check_node_script()
    yield (cache := installation.check_cache())
    if any(finding.level == "error" for finding in (*libraries, cache)):
        return
    yield installation.check_gpu()
    yield installation.check_model(settings, size)
    if topics:
        from sense_ros.cli.checks.topics import check_topics

        yield from check_topics(Topics(**topics), arguments.seconds, Settings.of(settings))


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)[xX](\d+)", text.strip())):
        raise SenseError(f"--size must look like 1280x720, not {text!r}")
    width, height = map(int, match.groups())
    check_image_size(height, width)
    return width, height


def _topics(arguments: argparse.Namespace) -> dict[str, str]:
    topics = {role: topic for role in NODE_TOPICS.used if (topic := getattr(arguments, role))}
    if topics and "left" not in topics:
        raise SenseError("checking topics needs --left")
    if topics and not find_spec("rclpy"):
        raise SenseError("checking topics needs ROS 2: source /opt/ros/$ROS_DISTRO/setup.bash")
    return topics
