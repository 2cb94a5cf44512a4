"""Reading a bag file that has lost its end, and with it the index that rosbags needs. Each stops by raising."""

import bz2
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import BinaryIO

import apsw
import lz4.frame
import zstandard
from mcap.exceptions import EndOfFile, McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags import rosbag1, rosbag2

from sense_ros.camera.source import Record
from sense_ros.camera.sqlite_pages import leaf_rows
from sense_ros.camera.transforms import TF_TYPE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DECOMPRESS: dict[bytes, Callable[[bytes], bytes]] = {b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}
# How damage surfaces: in a reader; in a decompressor (bz2 raises OSError, lz4 RuntimeError); as a field that is cut,
# missing or not text.
DAMAGE = (
    *(rosbag1.ReaderError, rosbag2.ReaderError, McapError, sqlite3.DatabaseError, apsw.Error),
    *(zstd.ZstdError, zstandard.ZstdError, OSError, RuntimeError),
    *(EOFError, struct.error, LookupError, ValueError),
)


def ros2_type(name: str) -> str:
    """ROS 1 leaves out the `msg`, and had a TF message of its own before tf2's."""
    name = name.replace("/", "/msg/") if name.count("/") == 1 else name
    return TF_TYPE if name == "tf/msg/tfMessage" else name


def mcap_record(schema: Schema | None, channel: Channel, message: Message) -> Record:
    kind = ros2_type(schema.name if schema else "")
    return Record(channel.topic, kind, message.log_time, message.data, channel.message_encoding == "ros1")


def has_unmerged_log(path: Path) -> bool:
    """Whether a killed recorder left messages in SQLite's write-ahead log."""
    log = path.with_name(f"{path.name}-wal")
    return log.is_file() and log.stat().st_size > 0


def scan_sqlite(path: Path) -> Iterator[Record]:
    logged = has_unmerged_log(path)
    uri = f"{path.resolve().as_uri()}?{'mode=ro' if logged else 'immutable=1'}"
    with closing(sqlite3.connect(uri, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # lets a file shorter than its header says be read
        topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        for row in database.execute("SELECT * FROM messages ORDER BY id") if logged else leaf_rows(path):
            match row:
                case (_, int(topic), int(time), bytes(data)):
                    yield Record(*topics[topic], time, data)


def scan_mcap(path: Path) -> Iterator[Record]:
    schemas: dict[int, Schema] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        for record in _mcap_records(file):
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message):
                channel = channels[record.channel_id]
                yield mcap_record(schemas.get(channel.schema_id), channel, record)


def _mcap_records(file: BinaryIO) -> Iterator[McapRecord]:
    whole_until = 0
    try:
        for record in StreamReader(file, emit_chunks=True).records:
            whole_until = file.tell()
            yield from breakup_chunk(record) if isinstance(record, Chunk) else [record]
    except EndOfFile:
        # The library gives up a chunk that is cut. A plain one's records follow its head as if it were not there.
        file.seek(whole_until)
        if struct.unpack("<B36xI8x", file.read(49)) == (Opcode.CHUNK, 0):
            yield from StreamReader(file, skip_magic=True).records
        raise


def scan_ros1(path: Path) -> Iterator[Record]:
    connections: dict[bytes, tuple[str, str]] = {}

    def fields(header: bytes) -> dict[bytes, bytes]:
        stream, found = _Stream(BytesIO(header)), {}
        while not stream.ended:
            name, _, found_value = stream.sized().partition(b"=")
            found[name] = found_value
        return found

    def records(stream: _Stream) -> Iterator[Record]:
        while not stream.ended:
            header = fields(stream.sized())
            if header.get(b"compression") == b"none":  # a plain chunk's records follow as if it were not there
                stream.take(4)
                continue
            operation, data = header[b"op"][0], stream.sized()
            if operation == 0x05:
                yield from records(_Stream(BytesIO(DECOMPRESS[header[b"compression"]](data))))
            elif operation == 0x07:
                kind = ros2_type(fields(data)[b"type"].decode())
                connections[header[b"conn"]] = header[b"topic"].decode(), kind
            elif operation == 0x02:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield Record(*connections[header[b"conn"]], seconds * 10**9 + nanoseconds, data, is_ros1=True)

    with path.open("rb") as file:
        yield from records(_Stream(file, magic=b"#ROSBAG V2.0\n"))


class _Stream:
    def __init__(self, file: BinaryIO, magic: bytes = b"") -> None:
        self._file, self._size = file, file.seek(0, SEEK_END)
        file.seek(0)
        if self.take(len(magic)) != magic:
            raise ValueError("the file does not start as a bag")

    @property
    def ended(self) -> bool:
        return self._file.tell() >= self._size

    def take(self, size: int) -> bytes:
        if size > self._size - self._file.tell():
            raise EOFError
        return self._file.read(size)

    def sized(self) -> bytes:
        return self.take(int.from_bytes(self.take(4), "little"))
