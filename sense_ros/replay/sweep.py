"""The settings to compare, and each as a ROS parameter file."""

import json
import math
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from sense_ros.errors import SenseError
from sense_ros.settings import Settings
from sense_ros.vocabulary_files import names_a_vocabulary_file

MAX_VARIANTS = 12


def parse_sweeps(sweeps: Sequence[str], given: Mapping[str, Any]) -> list[dict[str, str]]:
    """All combinations of texts like `threshold=0.3,0.5`, each valid over `given`. No sweep gives one, empty."""
    choices: dict[str, list[str]] = {}
    for sweep in sweeps:
        typed, _, listed = sweep.partition("=")
        name = typed.strip().lower().replace("-", "_")
        values = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
        if not values:
            raise SenseError(f"--sweep takes a setting and its values, as in threshold=0.3,0.5, not {sweep!r:.60}")
        if name in choices:
            raise SenseError(f"{name} is swept twice")
        if name == "queries":
            raise SenseError("queries cannot be swept, as their scores would not compare; replay once for each")
        choices[name] = values
    if (count := math.prod(map(len, choices.values()))) > MAX_VARIANTS:
        raise SenseError(f"the sweep has {count} combinations; the limit is {MAX_VARIANTS}")
    variants = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    for variant in variants:
        Settings.of({**given, **variant})
    return variants


def parameter_file(given: Mapping[str, Any], sync_tolerance: float = 0.0) -> str:
    """The preset and what was given, for a node of any name."""
    settings, lines = Settings.of(given), []
    values = {name: getattr(settings, name) for name in ("preset", *given)}
    for name, value in {**values, **({"sync_tolerance": sync_tolerance} if sync_tolerance else {})}.items():
        if _names_a_file(name, value):
            value = str(Path(value).expanduser().absolute())
        # JSON is YAML, and quotes every string: unquoted, ROS would read `no` or `747` as another type.
        lines.append(f"    {name}: {json.dumps(value, ensure_ascii=False)}\n")
    return "/**:\n  ros__parameters:\n" + "".join(lines)


def _names_a_file(name: str, value: Any) -> bool:
    if name == "queries":
        return names_a_vocabulary_file(value)
    is_path = name in ("weights", "matcher_model") and value not in ("", "default", "prior", "clipseg")
    return is_path and Path(value).expanduser().exists()
