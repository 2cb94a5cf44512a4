"""images/, labels/ and classes.txt, with optional right/, disparity/ and depth/."""

import re
from pathlib import Path

from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.listing import finder, images_by_stem, optional_finder, read_stems
from sense_ros.datasets.shapes import VOID
from sense_ros.errors import SenseError, naming
from sense_ros.files import read_text
from sense_ros.queries import parse_queries

_CLASS_ROW = re.compile(r'"?(\d{1,9})"? *[\s,;:]\s*(?:"([^"]+)"|(.*[^\s,;]))[\s,;]*')
_HEADER = re.compile(r"\W*(id|index|pixel value)\W+(name|class|label|class name)\W*", re.IGNORECASE)
_FURTHER_COLUMN = re.compile(r'[\t"]|[,;]\S')


def open_folder(root: Path, split: str | None) -> Dataset:
    stems = read_stems(root / f"{split}.txt") if split else images_by_stem(root / "images")
    image, labels = finder(root / "images"), finder(root / "labels")
    right, disparity, depth = (optional_finder(root / name) for name in ("right", "disparity", "depth"))
    frames = [SampleFiles(stem, image(stem), right(stem), labels(stem), disparity(stem), depth(stem)) for stem in stems]
    return Dataset(read_classes(root / "classes.txt"), frames)


def read_classes(path: Path) -> dict[int, str]:
    """One `id name` a line, split by a tab, spaces, a comma, a semicolon or a colon."""
    names: dict[int, str] = {}
    rows = [(number, line.strip()) for number, line in enumerate(read_text(path).splitlines(), 1)]
    for number, row in rows:
        if not row.strip(',;" \t') or row.split()[0] == "#" or _HEADER.fullmatch(row):
            continue
        match = _CLASS_ROW.fullmatch(row)
        if not match or _FURTHER_COLUMN.search(match[3] or ""):
            raise SenseError(f"{path}, line {number}: expected an id and a name, as in '0 road', not {row!r:.60}")
        label = int(match[1])
        if label in names:
            raise SenseError(f"{path}, line {number}: the id {label} is given twice")
        if label == VOID or label > 65535:
            raise SenseError(f"{path}, line {number}: ids run from 0 to 65535, and {VOID} is kept for void")
        names[label] = match[2] or match[3]
    if not names:
        raise SenseError(f"{path} names no class")
    with naming(path):
        return {label: query.name for label, query in zip(names, parse_queries(list(names.values())), strict=True)}
