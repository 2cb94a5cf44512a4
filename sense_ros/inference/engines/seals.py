"""Checksums of what the cache holds. A runtime loads weights with a flipped bit, and gives wrong labels."""

import logging
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sense_ros.files import write_text

log = logging.getLogger(__name__)


def is_intact(path: Path) -> bool:
    """Whether a file or a folder is as it was when it was sealed."""
    try:
        return path.exists() and _seal_of(path).read_text() == _checksum(path)
    except (OSError, ValueError):
        return False


def seal(path: Path, content: Path | None = None) -> None:
    """`content` is a file that is about to become `path`."""
    write_text(_seal_of(path), _checksum(content or path))


@contextmanager
def compiled_cache(folder: Path) -> Iterator[Path]:
    """For a runtime that fills or reads `folder` in the block. It is emptied first if it is damaged."""
    if folder.exists() and not is_intact(folder):
        log.warning("the cached engine %s is damaged or unfinished, and is built again", folder)
        shutil.rmtree(folder, ignore_errors=True)
    before = _listing(folder)
    yield folder
    if _listing(folder) != before:
        with suppress(OSError):  # the engine runs all the same
            seal(folder)


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc32")


def _listing(folder: Path) -> list[tuple[Path, int]]:
    with suppress(OSError):  # another process may be at work in it
        return [(file, file.stat().st_mtime_ns) for file in sorted(folder.rglob("*")) if file.is_file()]
    return []


def _checksum(path: Path) -> str:
    total = 0
    for file in [file for file, _ in _listing(path)] if path.is_dir() else [path]:
        with file.open("rb") as opened:
            while block := opened.read(1 << 20):
                total = zlib.crc32(block, total)
    return f"{total:08x}"
