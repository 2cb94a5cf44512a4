"""A recording of the RealSense SDK, as the topics that a ROS driver would have published.

Its .bag holds ROS 1 messages. Its .db3 holds all but the images as text, `name=value;name=value`.
"""

import re
import struct
from collections.abc import Collection, Iterator
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from sense_ros.arrays import Floats
from sense_ros.camera.catalogue import INFO
from sense_ros.camera.images import decode_depth
from sense_ros.camera.optics import numbers
from sense_ros.camera.source import Record, Source, header_at, image_message
from sense_ros.camera.transforms import TF_TYPE, pose_of
from sense_ros.errors import SenseError

_STREAM = re.compile(
    r"(?P<sensor>/device_\d+/sensor_\d+)/(?P<stream>\w+)/"
    r"((?P<image>image/data(/\w+)?)|(?P<info>(\w+/)?camera_info)|tf/(ref_)?(?P<reference>\d+))"
)
_TF, _TEXT = "/tf_static", "std_msgs/msg/String"


def is_realsense(source: Source) -> bool:
    return "/file_version" in source.types and any(map(_STREAM.fullmatch, source.types))


class RealSenseRecording(Source):
    def __init__(self, bag: Source) -> None:
        super().__init__(bag.path)
        self._bag, self.damage = bag, bag.damage
        self._streams = {topic: found for topic in bag.types if (found := _STREAM.fullmatch(topic))}
        infos = {topic: INFO for topic, stream in self._streams.items() if stream["info"]}
        self.types, self.counts = {**bag.types, **infos, _TF: TF_TYPE}, bag.counts.copy()
        self.counts[_TF] = 1
        self._units = {
            topic.partition("/option/")[0]: numbers(topic, [message.data])[0]
            for topic in bag.types
            if re.search(r"/option/Depth[ _]Units/value$", topic)
            for message in bag.first_messages(topic)
        }

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if _TF in topics:
            yield Record(_TF, TF_TYPE, 0, None)
        # A .db3 stamps an image when it arrives. When it was taken is in the metadata that follows it.
        images = {re.sub(r"/image/data.*", "/image/metadata", topic): topic for topic in topics}
        images = {own: topic for own, topic in images.items() if own != topic and self._bag.types.get(own) == _TEXT}
        waiting: dict[str, Record] = {}
        for record in self._bag.records({*topics, *images} - {_TF}):
            if record.topic in images.values():
                waiting[record.topic] = record
            elif record.topic not in images:
                yield record
            elif image := waiting.pop(images[record.topic], None):
                yield image._replace(data=(image.data, record))

    def message(self, record: Record) -> Any:
        if record.topic == _TF:
            return SimpleNamespace(transforms=list(self._links()))
        if not (stream := self._streams.get(record.topic)):
            return self._bag.message(record)
        if stream["image"]:
            message = self._image(record, stream)
        else:
            message = self._bag.message(record)
            message = _camera_info(_fields(message)) if record.type == _TEXT else message
        message.header.frame_id = _frame(stream["stream"])
        return message

    def _image(self, record: Record, stream: re.Match[str]) -> Any:
        unit = self._units.get(stream["sensor"], 0.001)
        data, metadata = record.data if isinstance(record.data, tuple) else (record.data, None)
        # Where the header's frame_id reads "1", the depth's unit follows the image's last field.
        if record.is_ros1 and data[12:17] == b"\x01\x00\x00\x001":
            unit, data = struct.unpack("<f", data[-4:])[0] or unit, data[:-4]
        message = self._bag.message(record._replace(data=data))
        if metadata:
            (milliseconds,) = _numbers(_fields(self._bag.message(metadata)), "timestamp", 1)
            message.header = header_at(round(milliseconds * 1000) * 1000)
        if stream["stream"].startswith("Depth"):
            return image_message(decode_depth(message) * np.float32(unit * 1000), "32FC1", message.header)
        return message

    def _links(self) -> Iterator[Any]:
        """Each stream's extrinsics take points of its group's reference stream into its own frame."""
        for topic, stream in self._streams.items():
            for message in self._bag.first_messages(topic) if stream["reference"] else ():
                # Both kinds of file hold the rotation transposed, so it is the inverse's already.
                if self.types[topic] == _TEXT:
                    turn = np.reshape(_numbers(_fields(message), "rotation", 9), (3, 3))
                    shift = np.array(_numbers(_fields(message), "translation", 3))
                else:
                    turn, shift = pose_of(message)[:3, :3], pose_of(message)[:3, 3]
                yield SimpleNamespace(
                    header=header_at(0, _frame(f"reference_{stream['reference']}")),
                    child_frame_id=_frame(stream["stream"]),
                    transform=_transform(turn, -turn @ shift),
                )


def _frame(stream: str) -> str:
    return f"{stream.lower()}_optical_frame"


def _fields(message: Any) -> dict[str, str]:
    return {name: value for name, _, value in (field.partition("=") for field in message.data.split(";"))}


def _numbers(fields: dict[str, str], name: str, count: int) -> tuple[float, ...]:
    if name not in fields:
        raise SenseError(f"the RealSense recording gives no {name}")
    return numbers(name, fields[name].split(","), count)


def _camera_info(fields: dict[str, str]) -> Any:
    names = ("width", "height", "fx", "fy", "ppx", "ppy")
    width, height, fx, fy, cx, cy = (_numbers(fields, name, 1)[0] for name in names)
    matrices = {"k": (fx, 0, cx, 0, fy, cy, 0, 0, 1), "d": _numbers(fields, "coeffs", 5), "r": (), "p": ()}
    model = fields.get("model", "")
    return SimpleNamespace(header=header_at(0), width=width, height=height, distortion_model=model, **matrices)


def _transform(turn: Floats, shift: Floats) -> Any:
    half = cv2.Rodrigues(turn)[0].ravel() / 2
    angle = np.linalg.norm(half)
    quaternion = dict(zip("xyzw", (*half * np.sinc(angle / np.pi), np.cos(angle)), strict=True))
    position = dict(zip("xyz", shift, strict=True))
    return SimpleNamespace(rotation=SimpleNamespace(**quaternion), translation=SimpleNamespace(**position))
