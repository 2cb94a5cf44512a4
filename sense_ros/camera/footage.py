"""A video file or a folder of images, as a camera's topics."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from heapq import merge
from pathlib import Path
from typing import Any

import av

from sense_ros.camera.image_files import is_image_file, read_colours, read_depth
from sense_ros.camera.pairing import SECOND
from sense_ros.camera.source import Record, Source, header_at, image_message
from sense_ros.camera.video import DECODER_OPTIONS, Picture
from sense_ros.errors import SenseError

FALLBACK_RATE = 10
_IMAGE, _VIDEO_TOPIC = "sensor_msgs/msg/Image", "/video"
# No playlist is among them: one would have FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,mjpeg,jpeg_pipe,yuv4mpegpipe,ivf"
_VIEW = re.compile(r"(?<![a-z])(?:left|right|rgb|colou?r|depth|mask|label)(?![a-z])|(?<=\d_)[lr]$|^[lr](?=_?\d)")
_STAMP = re.compile(r"\d{19}|\d{10}\.\d{1,9}")  # EuRoC's nanoseconds, or TUM's seconds
_TUM_DEPTH_STEP = 1 / 5000


class VideoFile(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self._opened() as (container, stream):
            self.counts[_VIDEO_TOPIC] = sum(packet.size > 0 for packet in self._packets(container, stream))
            if self.counts[_VIDEO_TOPIC] < stream.frames:
                self._report(f"is truncated; {self.counts[_VIDEO_TOPIC]:,} of {stream.frames:,} frames could be read")
        if not self.counts[_VIDEO_TOPIC]:
            raise SenseError(f"{path} holds no frame that can be read")
        self.types[_VIDEO_TOPIC] = _IMAGE

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if _VIDEO_TOPIC not in topics:
            return
        with self._opened() as (container, stream):
            stream.codec_context.options = dict(DECODER_OPTIONS)
            period, time = round(SECOND / (stream.guessed_rate or FALLBACK_RATE)), None
            for packet in self._packets(container, stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self._report("is damaged; frames that cannot be decoded are left out")
                    continue
                for frame in frames:
                    counted = 0 if time is None else time + period  # a bare stream has no times
                    time = counted if frame.time is None else max(round(frame.time * SECOND), 0)
                    yield Record(_VIDEO_TOPIC, _IMAGE, time, frame)

    def message(self, record: Record) -> Any:
        """Upright, as a player shows a phone's video."""
        return Picture(record.data, header_at(record.time), quarter_turns=round(record.data.rotation / 90))

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        with self.path.open("rb") as file:
            try:
                container = av.open(file, "r", options={"format_whitelist": _CONTAINERS})
            except (av.FFmpegError, OSError, UnicodeError):
                raise SenseError(f"{self.path} is not a bag, nor a video that can be opened") from None
            with container:
                if not container.streams.video:
                    raise SenseError(f"{self.path} holds no video")
                yield container, container.streams.best("video")

    def _packets(self, container: Any, stream: Any) -> Iterator[av.Packet]:
        try:
            yield from container.demux(stream)
        except av.FFmpegError:
            self._report("is truncated or damaged, and was read as far as it goes")

    def _report(self, what: str) -> None:
        if (note := f"{self.path.name} {what}") not in self.damage:
            self.damage.append(note)


class ImageFolder(Source):
    """Each folder of images is a topic, and so is each view, such as left or depth, that the names in one hold."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        files = _images_by_topic(path)
        if not files:
            raise SenseError(f"{path} is not a bag, and holds no images")
        names = sorted({name for own in files.values() for name in own}, key=_natural_order)
        times = {name: place * SECOND // FALLBACK_RATE for place, name in enumerate(names)}
        if all(map(_STAMP.fullmatch, names)):
            times = {name: int(Decimal(name) * (SECOND if "." in name else 1)) for name in names}
        self._records = {
            topic: [Record(topic, _IMAGE, times[name], own[name]) for name in sorted(own, key=times.__getitem__)]
            for topic, own in files.items()
        }
        self.types = dict.fromkeys(files, _IMAGE)
        self.counts.update({topic: len(own) for topic, own in files.items()})

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        return iter(merge(*(self._records.get(topic, ()) for topic in topics), key=lambda record: record.time))

    def message(self, record: Record) -> Any:
        if "depth" in record.topic.lower():
            is_tum = (self.path / "depth.txt").exists() and (self.path / "rgb.txt").exists()
            pixels, encoding = read_depth(record.data, _TUM_DEPTH_STEP if is_tum else 0.001), "32FC1"
        else:
            pixels = read_colours(record.data)
            pixels, encoding = (pixels, "rgb8") if pixels.itemsize == 1 else (pixels.astype("<u2"), "rgb16")
        return image_message(pixels, encoding, header_at(record.time))


def _images_by_topic(root: Path) -> dict[str, dict[str, Path]]:
    """Each topic's images, by the name that the views of one moment share."""
    folders: dict[str, list[Path]] = {}
    for file in (file for level in ("*", "*/*", "*/data/*") for file in root.glob(level) if is_image_file(file)):
        folder = "" if file.parent == root else file.relative_to(root).parts[0]
        if not folder.startswith((".", "__MACOSX")):
            folders.setdefault(folder, []).append(file)
    topics: dict[str, dict[str, Path]] = {}
    for folder, files in folders.items():
        views = _views(files)
        are_mixed = len({view for view, _ in views}) > 1
        for file, (view, name) in zip(files, views, strict=True):
            parts = [part for part in (folder, view if are_mixed else "") if part]
            own = topics.setdefault("/" + ("/".join(parts) or "images"), {})
            if (other := own.setdefault(name, file)) != file:
                raise SenseError(f"{other} and {file.name} are the same frame; keep one")
    return topics


def _views(files: list[Path]) -> list[tuple[str, str]]:
    """The view that each one's name holds, if any, and the rest of the name."""
    stems, views = [file.stem.lower() for file in files], []
    for stem in stems:
        words = "_".join(_VIEW.findall(stem))
        views.append(({"l": "left", "r": "right"}.get(words, words), _VIEW.sub("", stem).strip("_-. ")))
    # Among other photos, one named "turn left" is no view of a rig.
    plain = {name for view, name in views if not view}
    return views if not plain or all(name in plain for _, name in views) else [("", stem) for stem in stems]


def _natural_order(name: str) -> list[Any]:
    """frame2 comes before frame10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]
