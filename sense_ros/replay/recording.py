"""The output bag and the overlay video."""

import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
from rosbags import interfaces, rosbag2
from rosbags.rosbag2.storage_mcap import McapWriter
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from sense_ros.arrays import Rgb
from sense_ros.camera.assembler import Shot
from sense_ros.camera.bag_salvage import zstd
from sense_ros.inference.result import Result
from sense_ros.outputs.bag_messages import bag_message, output_typestore
from sense_ros.outputs.messages import LEGEND_TYPES, Fields, Legends, Output, header_of
from sense_ros.replay.reserve import has_room, reserved

BAG, VIDEO = "bag", "overlay.mp4"
NODE = "/sense"
LONGEST_VIDEO_SIDE = 1920
_WRITE_ERRORS = (OSError, sqlite3.OperationalError)
_NO_LIMIT = interfaces.QosTime(0, 0)
_LATCHED = interfaces.Qos(
    history=interfaces.QosHistory.KEEP_LAST,
    depth=1,
    reliability=interfaces.QosReliability.RELIABLE,
    durability=interfaces.QosDurability.TRANSIENT_LOCAL,
    deadline=_NO_LIMIT,
    lifespan=_NO_LIMIT,
    liveliness=interfaces.QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=_NO_LIMIT,
    avoid_ros_namespace_conventions=False,
)


@contextmanager
def record(folder: Path, storage: str, outputs: Collection[str], rate: float) -> Iterator["Recording"]:
    """If the disk fills, what has been written stays, and the recording's `fault` says so."""
    # Version 8 holds QoS as text, as Humble reads it.
    writer = rosbag2.Writer(folder / BAG, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    if storage == "mcap":
        writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
    recording = Recording(writer, outputs, _Video(folder / VIDEO, rate))
    try:
        writer.open()
    except _WRITE_ERRORS as error:
        raise OSError(f"cannot write the bag: {_reason(error)}") from None
    if isinstance(writer.storage, McapWriter):
        writer.storage.compressor = _compress
    try:
        with reserved(folder):
            yield recording
    finally:
        recording.close()


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


def _compress(chunk: bytes) -> bytes:
    """On every core and at the lightest level: at rosbags' own, a large cloud takes as long as its segmentation."""
    setting = zstd.CompressionParameter
    workers = min(os.cpu_count() or 1, setting.nb_workers.bounds()[1])
    return zstd.compress(chunk, options={setting.compression_level: 1, setting.nb_workers: workers})


class Recording:
    def __init__(self, writer: rosbag2.Writer, outputs: Collection[str], video: "_Video") -> None:
        self._writer, self._wanted, self.video = writer, outputs, video
        self._connections: dict[str, interfaces.Connection] = {}
        self._legends = Legends()
        self.fault = ""  # why no more is written
        self._messages = self._frame_bytes = self._most_frame_bytes = 0

    def takes_another_frame(self) -> bool:
        """Call it before each frame."""
        self._most_frame_bytes, self._frame_bytes = max(self._most_frame_bytes, self._frame_bytes), 0
        if isinstance(storage := self._writer.storage, Sqlite3Writer):
            with self._writing():
                storage.conn.commit()  # rosbags commits only at the end, so a failure would undo every frame
        if self._messages and not has_room(self._writer.path, self._most_frame_bytes, self._messages):
            self.fault = self.fault or "the disk is full"
        return not self.fault

    def close(self) -> None:
        self.video.close()
        if self._writer.storage:
            with self._writing():
                self._writer.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except _WRITE_ERRORS as error:
            self.fault = f"writing failed ({_reason(error)}), so the bag is cut short and has no metadata.yaml"
            with suppress(*_WRITE_ERRORS):
                self._writer.abort()

    def add(self, outputs: Mapping[str, Output], shot: Shot, time: int, result: Result) -> None:
        if (legends := self._legends.due(result.vocabulary, result.settings.threshold, shot.index, shot)) is None:
            return
        for name, legend in legends.items():
            self._write(name, LEGEND_TYPES[name], legend, time)
        header = header_of(shot)
        for name, output in outputs.items():
            if name.removeprefix("live/") in self._wanted and (fields := output.build(result, header)) is not None:
                self._write(name, output.type, fields, time)

    def _write(self, name: str, type_name: str, fields: Fields, time: int) -> None:
        if self.fault:
            return
        typestore = output_typestore()
        data = typestore.serialize_cdr(bag_message(type_name, fields), type_name)
        self._messages, self._frame_bytes = self._messages + 1, self._frame_bytes + len(data)
        with self._writing():
            if name not in self._connections:
                qos = [_LATCHED] if name in LEGEND_TYPES else []
                self._connections[name] = self._writer.add_connection(
                    f"{NODE}/{name}", type_name, typestore=typestore, offered_qos_profiles=qos
                )
            self._writer.write(self._connections[name], time, data)


class _Video:
    """Has the first frame's shape; a frame of another is fitted into it."""

    def __init__(self, path: Path, rate: float) -> None:
        self._path, self._rate = path, rate
        self._writer = cv2.VideoWriter()
        self._size = 0, 0

    def add(self, picture: Rgb) -> None:
        height, width = picture.shape[:2]
        if not self._writer.isOpened():
            scale = min(1.0, LONGEST_VIDEO_SIDE / max(height, width))
            self._size = max(round(width * scale) // 2 * 2, 16), max(round(height * scale) // 2 * 2, 16)
            # The one MP4 codec that OpenCV's wheels can write.
            if not self._writer.open(str(self._path), cv2.VideoWriter.fourcc(*"mp4v"), self._rate, self._size):
                raise OSError(f"this OpenCV cannot write {VIDEO}; install opencv-python-headless")
        if (width, height) != self._size:
            scale = min(self._size[0] / width, self._size[1] / height)
            across, down = (self._size[0] - scale * width) / 2, (self._size[1] - scale * height) / 2
            picture = cv2.warpAffine(picture, np.array([[scale, 0, across], [0, scale, down]]), self._size)
        self._writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self._writer.release()
