"""Video on a topic: ffmpeg_image_transport's packets, or a CompressedImage in H.264 or H.265."""

import re
from contextlib import suppress
from typing import Any

import av
import numpy as np

from sense_ros.errors import SenseError
from sense_ros.lazy import lazy
from sense_ros.limits import MAX_IMAGE_PIXELS

PACKET_TYPE = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
PACKET_DEFINITION = (
    "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\nuint8 flags\n"
    "bool is_bigendian\nuint8[] data"
)
DECODER_OPTIONS = {"max_pixels": str(MAX_IMAGE_PIXELS)}
# Publishers name the codec or their encoder, such as libx264 or hevc_nvenc.
_DECODERS = {"264|avc": "h264", "265|hevc": "hevc", "vp9": "vp9", "av1": "libdav1d"}
# ffmpeg_image_transport puts a grey or Bayer image into the luma as it is. The chroma, left at 0, would read as green.
_IN_LUMA = re.compile(r"[^;]*;(?:nv12|yuv420p|gray);(mono8|8uc1|bayer_[rgb]{4}8)\b")
_MOST_HELD_BACK = 64  # packets; the codecs reorder 16 at most


def is_video(message: Any) -> bool:
    return hasattr(message, "pts") or bool(_decoder_for(getattr(message, "format", "")))


class Picture:
    """A decoded frame with the fields of an Image. Its colours are converted only if someone reads them."""

    is_bigendian, step = False, 0

    def __init__(self, frame: av.VideoFrame, header: Any, encoding: str = "rgb8", quarter_turns: int = 0) -> None:
        self.header, self.encoding, self._frame, self._quarter_turns = header, encoding, frame, quarter_turns
        self.width, self.height = (frame.height, frame.width) if quarter_turns % 2 else (frame.width, frame.height)

    @lazy
    def data(self) -> Any:
        if self.encoding == "rgb8":
            pixels = self._frame.to_ndarray(format="rgb24")
        else:
            luma = self._frame.planes[0]
            pixels = np.frombuffer(memoryview(luma), np.uint8).reshape(luma.height, -1)[:, : luma.width]
        return np.ascontiguousarray(np.rot90(pixels, self._quarter_turns)).ravel()


class VideoDecoder:
    """One topic's. It needs every packet, in order, and lets any other message pass."""

    def __init__(self) -> None:
        self._context: Any = None
        self._name, self._encoding = "", "rgb8"
        self._headers: dict[int, Any] = {}  # by packet number, of the frames that are yet to come out
        self.packets, self._has_key_frame = 0, False

    def images(self, message: Any) -> list[Any]:
        """Those that this message completes, which a codec may hold back to put them in order."""
        if not is_video(message):
            return [message]
        named = message.encoding if hasattr(message, "pts") else message.format
        if not (name := _decoder_for(named)):
            raise SenseError(f"the video codec {named!r:.40} is not supported; use H.264, H.265, VP9 or AV1")
        if not len(message.data):
            raise SenseError("a video packet is empty")
        if name != self._name:
            self._name, self._context, self._has_key_frame = name, av.CodecContext.create(name, "r"), False
            self._context.options = dict(DECODER_OPTIONS)
        self._encoding = found[1] if (found := _IN_LUMA.match(named.lower())) else "rgb8"
        packet = av.Packet(bytes(message.data))
        packet.pts = self.packets = self.packets + 1
        self._headers[self.packets] = message.header
        self._headers.pop(self.packets - _MOST_HELD_BACK, None)
        return self._decode(packet)

    def finish(self) -> list[Any]:
        """The frames that are still held back at the end of a recording."""
        with suppress(SenseError):
            return self._decode(None) if self._context else []
        return []

    def _decode(self, packet: av.Packet | None) -> list[Any]:
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError:
            state = "is damaged" if self._has_key_frame else "came before the first key frame, or is damaged"
            raise SenseError(f"a video packet {state}") from None
        pictures = []
        for frame in frames:
            # Before a key frame, a decoder makes up what the packets refer to.
            self._has_key_frame |= bool(frame.key_frame)
            if (header := self._headers.pop(frame.pts, None)) and self._has_key_frame:
                pictures.append(Picture(frame, header, self._encoding))
        return pictures


def _decoder_for(name: str) -> str:
    return next((decoder for spelling, decoder in _DECODERS.items() if re.search(spelling, name.lower())), "")
