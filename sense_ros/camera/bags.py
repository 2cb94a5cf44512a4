"""Reading sqlite3, MCAP and ROS 1 bags without ROS, whole or cut short, under any name."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from mcap.reader import SeekingReader
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sense_ros.camera.bag_salvage import (
    DAMAGE,
    has_unmerged_log,
    mcap_record,
    ros2_type,
    scan_mcap,
    scan_ros1,
    scan_sqlite,
    zstd,
)
from sense_ros.camera.image_files import is_image_file
from sense_ros.camera.source import Record, Source
from sense_ros.camera.video import PACKET_DEFINITION, PACKET_TYPE
from sense_ros.errors import SenseError
from sense_ros.files import read_yaml

BAG_NAME = re.compile(r"[^.].*(\.db3|\.mcap|\.bag)(\.zstd|\.active)?", re.IGNORECASE)
SCANNERS = {".db3": scan_sqlite, ".mcap": scan_mcap, ".bag": scan_ros1}
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAGICS = {b"SQLite format 3\0": ".db3", b"\x89MCAP0\r\n": ".mcap", b"#ROSBAG V2.0\n": ".bag", ZSTD_MAGIC: ".zstd"}


@cache
def typestore() -> Typestore:
    """The messages that are read here, which are the same in every ROS 2 distro."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg(PACKET_DEFINITION, PACKET_TYPE))
    return store


@contextmanager
def open_bag(path: Path) -> Iterator["Bag"]:
    """A rosbag2 folder, one of its files, a ROS 1 bag, or a folder of the parts of one."""
    with TemporaryDirectory(prefix="sense-bag-") as scratch:
        yield Bag(path, Path(scratch))


def bag_files(path: Path) -> list[Path]:
    """By their names, or where none has a bag's name, by their first bytes."""
    candidates = [file for file in path.iterdir() if not file.name.startswith(".")] if path.is_dir() else [path]
    files = [file for file in candidates if not is_image_file(file) and file.is_file()]
    found = [file for file in files if BAG_NAME.fullmatch(file.name)] or list(filter(_kind_by_content, files))
    # A recorder killed while it compresses leaves the whole file beside half of its copy.
    return [file for file in found if not (file.suffix == ".zstd" and file.with_suffix("") in found)]


class Bag(Source):
    def __init__(self, path: Path, scratch: Path) -> None:
        super().__init__(path.parent if path.name == "metadata.yaml" else path)
        if not self.path.exists():
            raise SenseError(f"the bag {self.path} is missing")
        if not (files := bag_files(self.path)):
            raise SenseError(f"{self.path} is not a bag: expected a .db3, .mcap or .bag file, or a folder with one")
        are_numbered = len({re.sub(r"(?i)[-_\d]*\.(db3|mcap|bag)(\.\w+)?$", r"\1", file.name) for file in files}) == 1
        listed = self._listed_parts()
        if not are_numbered and len(files) > len(listed):
            raise SenseError(f"{self.path} holds several bags; name one of {', '.join(sorted(f.name for f in files))}")
        if len(files) < len(listed):
            missing = [name for name in listed if not (self.path / name).exists()]
            self.damage += [f"{name}, a part of the bag, is missing" for name in missing[: len(listed) - len(files)]]
        elif self.path.is_dir() and not listed and _kind_by_content(files[0]) != ".bag":
            self.damage.append("metadata.yaml is missing or unreadable, so the recording may be truncated")
        files.sort(key=lambda file: [int(number) for number in re.findall(r"\d+", file.name)])
        self._files = [_File(file, scratch, self.damage) for file in files]
        if not are_numbered:
            self._files.sort(key=_File.start)
        for file in self._files:
            for (topic, kind), count in file.counts.items():
                if count and self.types.setdefault(topic, kind) == kind:
                    self.counts[topic] += count
        if not self.types:
            raise SenseError(f"{path} holds no message that can be read" + "".join(f"; {d}" for d in self.damage[-1:]))

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for file in self._files:
            yield from (record for record in file.records(topics) if record.type == self.types.get(record.topic))

    def message(self, record: Record) -> Any:
        try:
            if record.is_ros1:
                return typestore().deserialize_cdr(typestore().ros1_to_cdr(record.data, record.type), record.type)
            data = zstd.decompress(record.data) if record.data[:4] == ZSTD_MAGIC else record.data
            return typestore().deserialize_cdr(data, record.type)
        except (SerdeError, zstd.ZstdError):
            raise SenseError(f"a message is not a valid {record.type}") from None

    def _listed_parts(self) -> list[str]:
        try:
            listed = read_yaml(self.path / "metadata.yaml")["rosbag2_bagfile_information"]["relative_file_paths"]
            return [Path(name).name for name in listed]
        except (SenseError, KeyError, TypeError):
            return []


class _File:
    """One storage file: read by its index where it has one, and from the start otherwise."""

    def __init__(self, path: Path, scratch: Path, damage: list[str]) -> None:
        self._name, self._damage = path.name, damage
        own = Path(mkdtemp(dir=scratch))
        if _kind_by_content(path) == ".zstd":
            _decompress(path, path := own / "unpacked")
        self._kind = _kind_by_content(path)
        self._path = own / f"part{self._kind}"  # rosbags goes by the suffix, and puts the path into a URI unescaped
        self._path.symlink_to(path.resolve())
        self.counts: Counter[tuple[str, str]] = Counter()
        with suppress(*DAMAGE):
            self.counts = self._indexed_counts()
        self._indexed = bool(self.counts)
        if not self._indexed:
            is_whole = False
            with suppress(*DAMAGE):
                for record in self._scan():
                    self.counts[record.topic, record.type] += 1
                is_whole = self._kind == ".mcap"  # its index is optional, and its end is marked
            if not is_whole:
                damage.append(f"{self._name} is truncated or damaged; {self.counts.total():,} messages could be read")

    def start(self) -> int:
        return next((record.time for record in self.records({topic for topic, _ in self.counts})), 0)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if not (expected := sum(count for (topic, _), count in self.counts.items() if topic in topics)):
            return
        read = 0
        with suppress(*DAMAGE):
            for record in self._indexed_records(topics) if self._indexed else self._scan():
                if record.topic in topics:
                    read += 1
                    yield record
        note = f"{self._name} is damaged; {read:,} of {expected:,} messages could be read"
        if read < expected and note not in self._damage:
            self._damage.append(note)

    def _indexed_counts(self) -> Counter[tuple[str, str]]:
        """Empty without an index."""
        counts: Counter[tuple[str, str]] = Counter()
        if self._kind == ".mcap":
            with self._path.open("rb") as file:
                index = SeekingReader(file).get_summary()
            if index and index.statistics and index.chunk_indexes:
                for key, count in index.statistics.channel_message_counts.items():
                    schema = index.schemas.get(index.channels[key].schema_id)
                    counts[index.channels[key].topic, ros2_type(schema.name if schema else "")] += count
        elif self._kind in SCANNERS and not has_unmerged_log(self._path.resolve()):
            with self._reader() as reader:
                for connection in reader.connections:
                    counts[connection.topic, ros2_type(connection.msgtype)] += connection.msgcount
        return counts

    def _indexed_records(self, topics: Collection[str]) -> Iterator[Record]:
        if self._kind == ".mcap":  # rosbags refuses ROS 1 messages in one
            with self._path.open("rb") as file:
                yield from (mcap_record(*parts) for parts in SeekingReader(file, True).iter_messages(list(topics)))
            return
        with self._reader() as reader:
            wanted = [connection for connection in reader.connections if connection.topic in topics]
            for connection, time, data in reader.messages(wanted):
                yield Record(connection.topic, ros2_type(connection.msgtype), time, data, self._kind == ".bag")

    def _reader(self) -> rosbag1.Reader | rosbag2.Reader:
        return rosbag1.Reader(self._path) if self._kind == ".bag" else rosbag2.Reader(self._path)

    def _scan(self) -> Iterator[Record]:
        return SCANNERS[self._kind](self._path.resolve())


def _kind_by_content(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(16)
    return next((kind for magic, kind in MAGICS.items() if start.startswith(magic)), "")


def _decompress(source: Path, target: Path) -> None:
    """As much as there is: the reader of the result finds out whether that is all."""
    with zstd.open(source) as packed, target.open("wb") as unpacked, suppress(EOFError, zstd.ZstdError):
        while block := packed.read1(1 << 20):
            unpacked.write(block)
