"""Room on the disk to finish in. A bag and a video are readable only once their indexes are written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

_FOR_THE_END = 4 << 20  # the bag's last chunk and the report
_INDEX_BYTES_A_MESSAGE = 300


@contextmanager
def reserved(folder: Path) -> Iterator[None]:
    """Holds that room during the block, against whoever else fills the disk."""
    with TemporaryFile(dir=folder) as ballast:
        try:
            os.posix_fallocate(ballast.fileno(), 0, _FOR_THE_END)
        except OSError:  # the first frames may fit all the same
            ballast.truncate(0)
        yield


def has_room(folder: Path, frame_bytes: int, messages: int) -> bool:
    """For one more frame, even if it does not compress, and for the index of the messages so far."""
    return shutil.disk_usage(folder).free > 2 * frame_bytes + _INDEX_BYTES_A_MESSAGE * messages + (1 << 20)
