"""Reading users' files, and writing ours so that a crash leaves no half of one."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from sense_ros.errors import SenseError
from sense_ros.limits import MAX_NESTING, MAX_YAML_BYTES

DATA = Path(__file__).parent / "data"
MOST_TEXT_BYTES = 1_000_000_000  # twice COCO's largest file of annotations


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "sense_ros"
    return Path(os.environ.get("SENSE_ROS_CACHE") or default).expanduser()


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A path to write to, with the same suffix, that becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8")


def fingerprint(name: str) -> tuple[object, ...]:
    """It changes when the file, or one in the folder, is written or replaced. Empty if there is none."""
    with suppress(OSError, ValueError, RuntimeError):
        path = Path(name).expanduser()
        found = [file.stat() for file in (sorted(path.iterdir()) if name and path.is_dir() else [path] if name else [])]
        return tuple((one.st_ino, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in found)
    return ()


def read_text(path: Path, most_bytes: int = MOST_TEXT_BYTES) -> str:
    """UTF-8, or the UTF-16 that Windows calls Unicode."""
    try:
        if path.stat().st_size > most_bytes:
            raise SenseError(f"{path} is over the limit of {most_bytes:,} bytes for such a file")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise SenseError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SenseError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def plain(name: object) -> str:
    """Without the case and punctuation in which files' spellings of one name differ."""
    return re.sub(r"[\W_]", "", str(name).lower())


def read_yaml(path: Path, *, all_text: bool = False) -> Any:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path, all_text=all_text)


def parse_yaml(text: str, path: Path, *, all_text: bool = False) -> Any:
    """With `all_text`, every scalar stays a string, so that a query such as `no` or `747` is a word."""
    yaml = YAML(typ="base" if all_text else "safe", pure=True)
    yaml.max_depth = MAX_NESTING
    try:
        return yaml.load(text)
    except YAMLError as error:
        raise SenseError(f"{path} is not valid YAML: {error}") from None
