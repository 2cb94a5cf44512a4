"""docs/node.md and config/sense.yaml say what the code does."""

import re
from pathlib import Path

import pytest
import yaml

pytest.importorskip("rclpy")

from sense_ros import limits
from sense_ros.camera.topics import NODE_TOPICS
from sense_ros.nodes.parameters import FIELDS, allowed_values, default_of
from sense_ros.outputs.messages import LEGEND_TYPES, NODE_OUTPUTS

ROOT = Path(__file__).parents[1]


def section(heading, page="node.md"):
    return (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def rows(heading, page="node.md"):
    return [line for line in section(heading, page).splitlines() if line.startswith("| `")]


def names(heading, page="node.md"):
    return {name for row in rows(heading, page) for name in re.findall("`(.+?)`", row.split("|")[1])}


def parameter_row(name):
    default = default_of(name)
    shown = str(default).lower() if default != "" else '""'
    return f"| `{name}` | `{shown}` | {allowed_values(name)} | {FIELDS[name].description} |"


def test_the_parameter_table_is_the_settings():
    expected = [parameter_row(name) for name in FIELDS]
    assert rows("Parameters") == expected, "the table should read:\n" + "\n".join(expected)


def test_the_parameter_file_holds_every_default():
    written = yaml.safe_load((ROOT / "config" / "sense.yaml").read_text())["/**"]["ros__parameters"]
    assert written == {name: default_of(name) for name in FIELDS}


def test_every_topic_is_listed():
    assert names("Inputs") == {"~/query", *NODE_TOPICS.used.values()}
    assert names("Outputs") == {"/diagnostics", *(f"~/{name}" for name in (*NODE_OUTPUTS, *LEGEND_TYPES))}


def test_every_launch_argument_and_camera_is_listed():
    source = (ROOT / "launch" / "sense.launch.py").read_text()
    declared = re.findall(r'argument\("(\w+)"', source) + re.findall(r'^    "(\w+)": ', source, re.M)
    assert names("Launch arguments") == set(declared)
    assert names("Presets", "cameras.md") == set(yaml.safe_load((ROOT / "config" / "cameras.yaml").read_text()))


def test_the_limits_are_stated():
    values = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [value for value in values if f" {value:,} " not in section("Limits")] == []
