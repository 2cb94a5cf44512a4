"""What replay reads: topics of messages, whether they lie in a bag, a video or a folder of images."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from sense_ros.camera.pairing import SECOND
from sense_ros.errors import SenseError


class Record(NamedTuple):
    topic: str
    type: str
    time: int  # nanoseconds, by the recorder's clock
    data: Any  # for the source's `message`
    is_ros1: bool = False


class Source(ABC):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.types: dict[str, str] = {}  # by topic, for those that have a message
        self.counts: Counter[str] = Counter()
        self.damage: list[str] = []  # what could not be read, one line each

    @abstractmethod
    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order of recording."""

    @abstractmethod
    def message(self, record: Record) -> Any:
        """The record as an object with the fields of its ROS 2 message."""

    def first_messages(self, topic: str, count: int = 1) -> Iterator[Any]:
        """Without those that cannot be read, which a pass over the topic reports."""
        for record in islice(self.records([topic]), min(count, self.counts[topic])):
            with suppress(SenseError):
                yield self.message(record)


def header_at(time: int, frame: str = "camera_optical_frame") -> Any:
    seconds, nanoseconds = divmod(time, SECOND)
    return SimpleNamespace(stamp=SimpleNamespace(sec=seconds, nanosec=nanoseconds), frame_id=frame)


def image_message(pixels: NDArray[Any], encoding: str, header: Any) -> Any:
    height, width = pixels.shape[:2]
    layout = {"height": height, "width": width, "encoding": encoding, "step": 0, "is_bigendian": False}
    return SimpleNamespace(header=header, data=pixels.tobytes(), **layout)
