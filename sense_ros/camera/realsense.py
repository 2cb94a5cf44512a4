"""A recording of the RealSense SDK, as the topics that a ROS driver would have published."""

import re
import struct
from collections.abc import Collection, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from sense_ros.camera.images import decode_depth
from sense_ros.camera.source import Record, Source
from sense_ros.camera.transforms import pose_of

_STREAM = re.compile(r"(/device_\d+/sensor_\d+)/(\w+)/(image/data|info/camera_info|tf/\d+)")
_TF, _TF_TYPE = "/tf_static", "tf2_msgs/msg/TFMessage"


def is_realsense(source: Source) -> bool:
    return "/file_version" in source.types and any(map(_STREAM.fullmatch, source.types))


class RealSenseRecording(Source):
    def __init__(self, bag: Source) -> None:
        super().__init__(bag.path)
        self._bag, self.damage = bag, bag.damage
        self.types, self.counts = {**bag.types, _TF: _TF_TYPE}, bag.counts.copy()
        self.counts[_TF] = 1
        self._units = {
            topic.partition("/option/")[0]: message.data
            for topic in bag.types
            if re.search(r"/option/Depth[ _]Units/value$", topic)
            for message in bag.first_messages(topic)
        }

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if _TF in topics:
            yield Record(_TF, _TF_TYPE, 0, None)
        yield from self._bag.records([topic for topic in topics if topic != _TF])

    def message(self, record: Record) -> Any:
        if record.topic == _TF:
            return SimpleNamespace(transforms=list(self._links()))
        if not (stream := _STREAM.fullmatch(record.topic)):
            return self._bag.message(record)
        unit = self._units.get(stream[1], 0.001)
        # Where the header's frame_id reads "1", the depth's unit follows the image's last field.
        if stream[3] == "image/data" and record.is_ros1 and record.data[12:17] == b"\x01\x00\x00\x001":
            unit, record = struct.unpack("<f", record.data[-4:])[0] or unit, record._replace(data=record.data[:-4])
        message = self._bag.message(record)
        message.header.frame_id = _frame(stream[2])
        if stream[3] == "image/data" and stream[2].startswith("Depth"):
            metres = decode_depth(message) * np.float32(unit * 1000)
            message.encoding, message.step, message.is_bigendian, message.data = "32FC1", 0, False, metres.tobytes()
        return message

    def _links(self) -> Iterator[Any]:
        """Each stream's transform takes points of its group's reference stream into its own frame."""
        for topic in self._bag.types:
            if (stream := _STREAM.fullmatch(topic)) and stream[3].startswith("tf"):
                for transform in self._bag.first_messages(topic):
                    # The SDK takes the quaternion from the transposed matrix, so it is the inverse's already.
                    pose = pose_of(transform)
                    x, y, z = -pose[:3, :3] @ pose[:3, 3]
                    inverse = SimpleNamespace(rotation=transform.rotation, translation=SimpleNamespace(x=x, y=y, z=z))
                    header = SimpleNamespace(frame_id=_frame(stream[3].replace("tf/", "reference_")))
                    yield SimpleNamespace(header=header, child_frame_id=_frame(stream[2]), transform=inverse)


def _frame(stream: str) -> str:
    return f"{stream.lower()}_optical_frame"
