"""A calibration file as a mapping, whether it is YAML, JSON, XML, INI or bare numbers."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from sense_ros.camera.optics import Camera
from sense_ros.errors import SenseError
from sense_ros.files import parse_yaml, plain, read_text
from sense_ros.limits import MAX_YAML_BYTES

Document = dict[str, Any]  # its keys are in lower case, without punctuation
Rig = tuple[Camera, ...]  # the left camera, then the right one if there is one

_SECTION = re.compile(r"\[([^\[\],]*)\]")
_NUMBERS = re.compile(r"[-+.\d][-+.\deE\s,]*")


def read_document(path: Path) -> Document:
    text = read_text(path, MAX_YAML_BYTES).replace("\t", " ").replace("\xa0", " ").strip()
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] not in "#;"]
    if text.startswith("<"):
        return _xml(text, path)
    if lines and _SECTION.fullmatch(lines[0]):
        return {"sections": _sections(lines, path)}
    if lines and all(map(_NUMBERS.fullmatch, lines)):
        return {"numbers": " ".join(lines)}
    # OpenCV's first line, `%YAML:1.0`, is no valid directive, and `ros2 topic echo` ends with an empty document.
    return keyed(parse_yaml(text.replace("%YAML:", "#").removesuffix("---"), path, all_text=True))


def keyed(mapping: Any) -> Document:
    return {plain(key): value for key, value in mapping.items()} if isinstance(mapping, dict) else {}


def merged(documents: list[Document]) -> Document:
    return {key: value for document in documents for key, value in document.items()}


def entries(document: Document, *keys: str) -> list[Any]:
    """The first of these keys' matrix, flat. It is a mapping with `data`, a list, rows, or a line of numbers."""
    matrix: Any = next((document[key] for key in keys if key in document), [])
    if isinstance(matrix, dict):
        matrix = keyed(matrix).get("data", [None])
    if not isinstance(matrix, list):
        return re.split(r",?\s+", matrix.strip()) if matrix and isinstance(matrix, str) else []
    # Cut, since YAML's aliases can make a small file a huge list.
    return [value for row in matrix[:20] for value in (row[:20] if isinstance(row, list) else [row])]


def _xml(text: str, path: Path) -> Document:
    try:
        return {plain(node.tag): node.findtext("data", node.text) for node in ElementTree.fromstring(text)}
    except ElementTree.ParseError as error:
        raise SenseError(f"{path} is not valid XML: {error}") from None


def _sections(lines: list[str], path: Path) -> list[tuple[str, Document]]:
    """Not by configparser: camera_calibration repeats sections, and puts values on the lines under their key."""
    sections: list[tuple[str, Document]] = []
    key = ""
    for line in lines:
        if title := _SECTION.fullmatch(line):
            sections.append((plain(title[1]), {}))
        elif _NUMBERS.fullmatch(line) and key in sections[-1][1]:
            sections[-1][1][key] += f" {line}"
        else:
            name, _, value = line.partition("=")
            if (key := plain(name)) in sections[-1][1]:
                raise SenseError(f"{path} gives {name.strip()!r:.40} twice in one section")
            sections[-1][1][key] = re.split("[#;]", value)[0].strip(' "')
    return sections
