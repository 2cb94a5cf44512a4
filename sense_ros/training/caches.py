"""What training keeps on disk between runs, keyed by the content that it came from."""

import functools
import hashlib
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from sense_ros.files import cache_folder

T = TypeVar("T")


def cached(kind: str, *identity: object) -> Path:
    return (
        cache_folder() / "training" / kind / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.safetensors"
    )


def fill(title: str, jobs: Sequence[tuple[T, Path]], make: Callable[[T, Path], None]) -> None:
    """Make the files that are missing, in an order of its own, so that several processes share the work."""
    if missing := [(job, path) for job, path in jobs if not path.exists()]:
        random.SystemRandom().shuffle(missing)
        for job, path in tqdm(missing, title, disable=None):
            if not path.exists():
                make(job, path)


def digest(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_mtime_ns, status.st_size)


@functools.cache
def _digest(path: Path, *changed: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:24]


def lot(*identity: object) -> float:
    """A number in 0..1 that depends on `identity` alone, for choices that must hold across runs."""
    return int.from_bytes(hashlib.sha256(repr(identity).encode()).digest()[:6], "big") / 2**48
