"""What labelling tools' exports have in common: class names, subsets, and images that have been moved since."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from sense_ros.camera.image_files import is_image_file
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.shapes import VOID
from sense_ros.errors import SenseError
from sense_ros.files import read_text
from sense_ros.queries import parse_queries

T = TypeVar("T")
_DEEPEST_FOLDER = 8  # links may run in a circle


def is_background(name: str) -> bool:
    return name.strip(" _").lower() == "background"


class Classes:
    """Gives each name an id of its own, whatever its case. The background is 0: none of the classes."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names: dict[int, str] = {}
        self._ids: dict[str, int] = {}
        for name in names:
            self.id_of(name)

    def id_of(self, name: str) -> int:
        if is_background(name):
            return 0
        if (key := " ".join(name.casefold().split())) not in self._ids:
            self._ids[key] = len(self._ids) + 1 + (len(self._ids) + 1 >= VOID)
            self.names[self._ids[key]] = parse_queries([name])[0].name
        return self._ids[key]

    def of_outlined(self, frames: list[SampleFiles], path: Path) -> Dataset:
        if frames and all(shape.label == VOID for frame in frames for shape in frame.shapes or ()):
            raise SenseError(f"{path} holds no polygon or mask; boxes alone cannot score a segmentation")
        return Dataset(self.names, frames)


def choose_subset(subsets: Mapping[str, T], split: str | None, root: Path) -> T:
    """Without a split: the only one, or the one that is scored. `val` is also `valid`, `Validation` and `val2017`."""

    def kind(name: str) -> str:
        return re.sub(r"(?<=val)id(ation)?|(?<=train|.test)ing|_?\d{4}$", "", name.strip().lower())

    if split and split in subsets:
        return subsets[split]
    for wanted in [kind(split)] if split else ("val", "test"):
        if len(found := [name for name in subsets if kind(name) == wanted]) == 1:
            return subsets[found[0]]
    # An export that was never split is all for training, or all for scoring.
    if len(subsets) == 1 and (not split or (split == "train" and kind(*subsets) not in ("val", "test"))):
        return next(iter(subsets.values()))
    listed = ", ".join(sorted(filter(None, subsets))) or "(there is none)"
    raise SenseError(f"{root} has no split {split or 'val'!r}; choose from {listed}")


class Images:
    """Those under a root. A path in an export is often another machine's, so only its end is trusted."""

    def __init__(self, root: Path, skipped: Iterable[str] = ()) -> None:
        self._root, self._by_stem = root, defaultdict(list)
        for folder, inner, names in os.walk(root, followlinks=True):
            is_last = len(Path(folder).relative_to(root).parts) >= _DEEPEST_FOLDER
            inner[:] = [] if is_last else [one for one in inner if one[0] != "." and one not in skipped]
            for path in filter(is_image_file, (Path(folder, name) for name in names)):
                self._by_stem[path.stem.casefold()].append(path)

    def find(self, name: str, subset: str = "") -> Path:
        """The image, or the path that `Dataset.check` will name as missing."""
        wanted = PurePosixPath(name.replace("\\", "/").casefold())

        def fit(path: Path) -> tuple[int, bool, int]:
            parts = [part.casefold() for part in path.relative_to(self._root).parts]
            alike = [one == other for one, other in zip(parts[::-1], wanted.parts[::-1], strict=False)]
            folders = [*alike[1:], False].index(False)
            return 2 * folders + alike[0], subset.casefold() in parts, "images" in parts

        found = sorted(self._by_stem.get(wanted.stem, ()), key=fit, reverse=True)
        if len(found) > 1 and fit(found[0]) == fit(found[1]):
            raise SenseError(f"{name!r:.80} may be {found[0]} or {found[1]}; keep one")
        return found[0] if found else self._root / PurePosixPath(name.replace("\\", "/")).name


def json_files(root: Path, opening: str, *patterns: str) -> list[Path]:
    """Those whose start matches `opening`, which tells the kinds apart without reading a large file."""

    def start(path: Path) -> str:
        with path.open("rb") as file:
            return file.read(1 << 16).replace(b"\0", b"").decode("ascii", "ignore")

    paths = sorted(path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    return [path for path in paths if path.name[0] != "." and re.match(opening, start(path), re.DOTALL)]


def read_json(path: Path, kind: type[T], writer: str) -> T:
    try:
        return TypeAdapter(kind).validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part!r}]" for part in first["loc"])
        raise SenseError(f"{path}{place} is not as {writer} writes it: {first['msg']}") from None
