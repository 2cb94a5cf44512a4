"""Finding a data set's files."""

from collections.abc import Callable
from pathlib import Path

from sense_ros.camera.image_files import is_image_file
from sense_ros.errors import SenseError
from sense_ros.files import read_text


def images_by_stem(folder: Path) -> dict[str, Path]:
    """In order of name, without hidden files and those that are not images."""
    if not folder.is_dir():
        raise SenseError(f"the folder {folder} is missing")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if is_image_file(path) and found.setdefault(path.stem, path) != path:
            raise SenseError(f"{found[path.stem]} and {path.name} have the same stem; keep one")
    return found


def finder(folder: Path) -> Callable[[str], Path]:
    """From a stem to its image, or to the path that `Dataset.check` will name as missing."""
    found = images_by_stem(folder)
    suffix = next((path.suffix for path in found.values()), ".png")
    return lambda stem: found.get(stem, folder / f"{stem}{suffix}")


def optional_finder(folder: Path) -> Callable[[str], Path | None]:
    """A folder may be left out, but one that is there must serve every frame."""
    return finder(folder) if folder.is_dir() else lambda stem: None


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_stems(path: Path) -> list[str]:
    return list(dict.fromkeys(read_lines(path)))
