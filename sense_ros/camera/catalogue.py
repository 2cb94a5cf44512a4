"""What is known of each topic: its type and name, and in a recording its first messages."""

import re
from collections import Counter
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
_MOST_FRAMES = 0.9  # of another topic's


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
        transports: dict[str, list[str]] = {}
        for topic in self.of_type(*IMAGES):
            transports.setdefault(without_transport(topic), []).append(topic)
        return sorted(map(self._best, transports.values()))

    def keeps_pace(self, left: str, other: str) -> bool:
        """Whether nearly every left image would find a partner on the other topic."""
        if self._source is None or self._source.counts[other] < _MOST_FRAMES * self._source.counts[left]:
            return False
        lefts, others = ([*map(stamp_of, self._source.first_messages(one, _SAMPLED_STAMPS))] for one in (left, other))
        paired = sum(any(abs(stamp - its) <= MAX_AUTOMATIC_TOLERANCE for its in others) for stamp in lefts)
        return 2 * paired > len(lefts)

    def _best(self, transports: list[str]) -> str:
        counts = self._source.counts if self._source else Counter()

        def faults(topic: str) -> tuple[bool | int, ...]:
            is_for_depth = topic.lower().endswith("/compresseddepth")
            is_depth = is_for_depth and self.clues(topic).encoding in ("16uc1", "32fc1")
            is_unread = topic.lower().endswith("/zstd") or (is_for_depth and not is_depth)
            lacks_frames = counts[topic] < _MOST_FRAMES * max(counts[one] for one in transports)
            # Depth under /compressed has been through JPEG.
            return is_unread, lacks_frames, IMAGES.index(self.types[topic]), not is_depth

        return min(transports, key=faults)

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
