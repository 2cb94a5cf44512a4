"""Reading sqlite3, MCAP and ROS 1 bags without ROS, whole or cut short."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from sense_ros.camera.bag_salvage import DAMAGE, Record, has_unmerged_log, scan_mcap, scan_ros1, scan_sqlite, zstd
from sense_ros.errors import SenseError
from sense_ros.files import read_yaml

BAG_FILE = re.compile(r"[^.].*(\.db3|\.mcap|\.bag)(\.zstd|\.active)?")
SCANNERS = {".db3": scan_sqlite, ".mcap": scan_mcap, ".bag": scan_ros1}
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@cache
def typestore() -> Typestore:
    """The standard messages. Those that are read here are the same in every ROS 2 distro."""
    return get_typestore(Stores.ROS2_HUMBLE)


@contextmanager
def open_bag(path: Path) -> Iterator["Bag"]:
    """A rosbag2 folder, one of its files, a ROS 1 bag, or a folder of the parts of one."""
    with TemporaryDirectory(prefix="sense-bag-") as scratch:
        yield Bag(path, Path(scratch))


class Bag:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path.parent if path.name == "metadata.yaml" else path
        self.types: dict[str, str] = {}  # by topic, for those that have a message
        self.counts: Counter[str] = Counter()
        self.damage: list[str] = []  # what could not be read, one line each
        self._files = [_File(file, scratch, self.damage) for file in self._list_files()]
        for file in self._files:
            for (topic, kind), count in file.counts.items():
                if count and self.types.setdefault(topic, kind) == kind:
                    self.counts[topic] += count
        if not self.types:
            raise SenseError(f"{path} holds no message that can be read" + "".join(f"; {d}" for d in self.damage[-1:]))
        self._is_ros1 = self._files[0].suffix == ".bag"

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order of recording."""
        for file in self._files:
            yield from (record for record in file.records(topics) if record.type == self.types[record.topic])

    def message(self, record: Record) -> Any:
        """The record as an object with the fields of its ROS 2 message."""
        try:
            if self._is_ros1:
                return typestore().deserialize_cdr(typestore().ros1_to_cdr(record.data, record.type), record.type)
            data = zstd.decompress(record.data) if record.data[:4] == ZSTD_MAGIC else record.data
            return typestore().deserialize_cdr(data, record.type)
        except (SerdeError, zstd.ZstdError):
            raise SenseError(f"a message is not a valid {record.type}") from None

    def _list_files(self) -> list[Path]:
        if not self.path.exists():
            raise SenseError(f"the bag {self.path} is missing")
        candidates = self.path.iterdir() if self.path.is_dir() else [self.path]
        found = [file for file in candidates if BAG_FILE.fullmatch(file.name) and file.is_file()]
        # A recorder killed while it compresses leaves the whole file beside half of its copy.
        files = [file for file in found if not (file.suffix == ".zstd" and file.with_suffix("") in found)]
        if not files:
            raise SenseError(f"{self.path} is not a bag: expected a .db3, .mcap or .bag file, or a folder with one")
        if len({re.sub(r"[-_\d]*\.(db3|mcap|bag)(\.\w+)?$", r"\1", file.name) for file in files}) > 1:
            raise SenseError(f"{self.path} holds several bags; name one of {', '.join(sorted(f.name for f in files))}")
        if self.path.is_dir() and _suffix(files[0]) != ".bag":
            self._check_metadata()
        return sorted(files, key=lambda file: [int(number) for number in re.findall(r"\d+", file.name)])

    def _check_metadata(self) -> None:
        try:
            listed = read_yaml(self.path / "metadata.yaml")["rosbag2_bagfile_information"]["relative_file_paths"]
            names = [Path(name).name for name in listed]
        except (SenseError, KeyError, TypeError):
            self.damage.append("metadata.yaml is missing or unreadable, so the recording may be truncated")
        else:
            self.damage += [
                f"{name}, a part of the bag, is missing" for name in names if not (self.path / name).exists()
            ]


class _File:
    """One storage file: read by its index where it has one, and from the start otherwise."""

    def __init__(self, path: Path, scratch: Path, damage: list[str]) -> None:
        self._name, self._damage, self.suffix = path.name, damage, _suffix(path)
        self._path = scratch / path.name.removesuffix(".zstd").translate(str.maketrans("?#%", "___"))
        self.counts: Counter[tuple[str, str]] = Counter()
        path.open("rb").close()  # a file that may not be read is not a damaged one
        if path.suffix == ".zstd":
            _decompress(path, self._path)
        else:
            self._path.symlink_to(path.resolve())  # rosbags puts the path into an SQLite URI unescaped
        self._indexed = False
        with suppress(*DAMAGE), self._reader() as reader:
            for connection in reader.connections:
                self.counts[connection.topic, connection.msgtype] += connection.msgcount
            self._indexed = not has_unmerged_log(self._path.resolve())
        if not self._indexed:
            self.counts = Counter((record.topic, record.type) for record in self._scan())
            damage.append(f"{self._name} is truncated or damaged; {self.counts.total():,} messages could be read")

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if not self._indexed:
            yield from (record for record in self._scan() if record.topic in topics)
            return
        read = 0
        with suppress(*DAMAGE), self._reader() as reader:
            wanted = [connection for connection in reader.connections if connection.topic in topics]
            for connection, time, data in reader.messages(wanted) if wanted else ():
                read += 1
                yield Record(connection.topic, connection.msgtype, time, data)
        expected = sum(count for (topic, _), count in self.counts.items() if topic in topics)
        note = f"{self._name} is damaged; {read:,} of {expected:,} messages could be read"
        if read < expected and note not in self._damage:
            self._damage.append(note)

    def _reader(self) -> rosbag1.Reader | rosbag2.Reader:
        return rosbag1.Reader(self._path) if self.suffix == ".bag" else rosbag2.Reader(self._path)

    def _scan(self) -> Iterator[Record]:
        with suppress(*DAMAGE):
            yield from SCANNERS[self.suffix](self._path.resolve())


def _suffix(path: Path) -> str:
    return Path(path.name.removesuffix(".zstd").removesuffix(".active")).suffix


def _decompress(source: Path, target: Path) -> None:
    """As much as there is: the reader of the result finds out whether that is all."""
    with zstd.open(source) as packed, target.open("wb") as unpacked, suppress(EOFError, zstd.ZstdError):
        while block := packed.read1(1 << 20):
            unpacked.write(block)
