"""Parameter files that are meant for this node under another name, which rcl would pass over without a word.

The launch file has the same rule, since it cannot import this.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from sense_ros.errors import SenseError
from sense_ros.files import read_yaml


def refuse_misaddressed_files(arguments: Sequence[str], node_name: str) -> None:
    for path in (value for flag, value in pairwise(arguments) if flag == "--params-file"):
        try:
            sections = list(_sections(read_yaml(Path(path))))
        except SenseError:  # rcl has read it, and is more lenient
            continue
        if not any(_matches(name, node_name) for name, _ in sections):
            for name in (name for name, values in sections if _looks_like_ours(name, values)):
                raise SenseError(
                    f"{path} has its parameters under {name}, but this node is {node_name}: "
                    f"change that key to {node_name} or /**"
                )


def _sections(level: Any, path: str = "") -> Iterator[tuple[str, dict[Any, Any]]]:
    for key, inner in level.items() if isinstance(level, dict) else ():
        if key == "ros__parameters":
            yield path, inner if isinstance(inner, dict) else {}
        else:
            yield from _sections(inner, f"{path}/{str(key).strip('/')}")


def _matches(section: str, node_name: str) -> bool:
    """As in rclpy, /* is one name and /** any number of them."""
    return bool(re.fullmatch(re.escape(section).replace(r"/\*\*", r"(/\w+)*").replace(r"/\*", r"/\w+"), node_name))


def _looks_like_ours(section: str, values: dict[Any, Any]) -> bool:
    of_a_camera = (
        str(key).endswith(".queries") or (isinstance(own, dict) and "queries" in own) for key, own in values.items()
    )
    return (
        section.endswith(("/sense", "/devlmatch")) or "queries" in values or ("cameras" in values and any(of_a_camera))
    )
