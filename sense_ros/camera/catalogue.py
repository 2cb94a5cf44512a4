"""What is known of each topic: its type and name, and in a recording its first messages."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sense_ros.camera.images import DEPTH_ELEMENTS
from sense_ros.camera.optics import Camera
from sense_ros.camera.pairing import MAX_AUTOMATIC_TOLERANCE, stamp_of
from sense_ros.camera.source import Source
from sense_ros.camera.transforms import frame_of
from sense_ros.camera.video import PACKET_TYPE
from sense_ros.errors import SenseError

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", PACKET_TYPE)  # the least lossy first
INFO = "sensor_msgs/msg/CameraInfo"
_TRANSPORT = re.compile(r"/(compressed|compressedDepth|ffmpeg|zstd|h26[45])$", re.IGNORECASE)
_GREY = re.compile(r"mono\d+|\d+[usf]c1")
_SAMPLED_STAMPS = 8


class Clues(NamedTuple):
    """Empty where unknown."""

    frame: str = ""
    encoding: str = ""  # before any compression
    size: tuple[int, int] | None = None
    camera: Camera | None = None  # of a CameraInfo

    @property
    def is_grey(self) -> bool:
        return bool(_GREY.fullmatch(self.encoding))

    @property
    def may_be_depth(self) -> bool:
        return self.encoding in DEPTH_ELEMENTS


class Catalogue:
    def __init__(self, types: Mapping[str, str], source: Source | None = None) -> None:
        self.types, self._source = types, source
        self.clues = cache(self._clues)

    def of_type(self, *types: str) -> list[str]:
        return sorted(topic for topic, kind in self.types.items() if kind in types)

    def images(self) -> list[str]:
        """Each once: by its best transport."""
        best: dict[str, str] = {}
        for topic in sorted(self.of_type(*IMAGES), key=lambda one: (IMAGES.index(self.types[one]), "zstd" in one)):
            best.setdefault(without_transport(topic), topic)
        return sorted(best.values())

    def keeps_pace(self, left: str, other: str) -> bool:
        """Whether nearly every left image would find a partner on the other topic."""
        if self._source is None or self._source.counts[other] < 0.9 * self._source.counts[left]:
            return False
        lefts, others = ([*map(stamp_of, self._source.first_messages(one, _SAMPLED_STAMPS))] for one in (left, other))
        paired = sum(any(abs(stamp - its) <= MAX_AUTOMATIC_TOLERANCE for its in others) for stamp in lefts)
        return 2 * paired > len(lefts)

    def _clues(self, topic: str) -> Clues:
        for message in self._source.first_messages(topic) if self._source and topic in self.types else ():
            size = (message.width, message.height) if hasattr(message, "width") else None
            encoding = str(getattr(message, "encoding", getattr(message, "format", ""))).partition(";")[0]
            clues = Clues(frame_of(message), encoding.strip().lower(), size)
            with suppress(SenseError):  # the pass reports it
                return clues._replace(camera=Camera.from_info(message) if self.types[topic] == INFO else None)
            return clues
        return Clues()


def without_transport(topic: str) -> str:
    return _TRANSPORT.sub("", topic)
