"""Image messages to arrays. Only attributes are read, so rclpy's messages and a bag reader's both serve."""

import io
import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ImageFile import ImageFile

from sense_ros.arrays import Floats, Rgb
from sense_ros.camera.bit_depth import in_8_bits, is_deep
from sense_ros.camera.rvl import decode_rvl
from sense_ros.errors import SenseError
from sense_ros.limits import MAX_IMAGE_PIXELS, check_image_size

# Channels, and the conversion to RGB. OpenCV names a Bayer pattern by its second row and column.
_LAYOUTS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_OPENCV_LAYOUTS = {1: "mono", 3: "bgr", 4: "bgra"}
_OPENCV_ELEMENTS = {"8u": "u1", "16u": "u2", "8s": "i1", "16s": "i2", "32s": "i4", "32f": "f4", "64f": "f8"}
_PLANAR = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21, "nv24": None}
# BT.601 in studio range, as OpenCV converts the other YUV layouts.
_YUV_TO_RGB = np.array([[1.164, 0, 1.596, -222.9], [1.164, -0.392, -0.813, 135.6], [1.164, 2.017, 0, -276.8]])
# Element type, channels, conversion.
ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    **{f"{name}{8 * size}": (f"u{size}", *layout) for name, layout in _LAYOUTS.items() for size in (1, 2)},
    **{
        f"{kind}c{n}": (element, *_LAYOUTS[name])
        for n, name in _OPENCV_LAYOUTS.items()
        for kind, element in _OPENCV_ELEMENTS.items()
    },
    **dict.fromkeys(("uyvy", "yuv422"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    **{name: ("u1", 1, conversion) for name, conversion in _PLANAR.items()},
}
DEPTH_ELEMENTS = {"16uc1": "u2", "mono16": "u2", "16sc1": "i2", "32sc1": "i4", "32fc1": "f4", "64fc1": "f8"}
# compressed_depth_image_transport's prefix: a format, and two terms that turn inverse depth into metres.
_DEPTH_PREFIX = struct.Struct("<iff")


def decode_image(message: Any) -> Rgb:
    """An Image or CompressedImage as RGB. The array may share the message's memory."""
    return decode_images(message)[0]


def decode_images(*messages: Any, least_bits: int = 8) -> list[Rgb]:
    """The views of one frame. Those in 16 bits are taken to fill `least_bits` or more."""
    stored, conversions = zip(*map(_stored, messages), strict=True)
    return [
        np.ascontiguousarray(pixels if conversion is None else cv2.cvtColor(pixels, conversion))
        for pixels, conversion in zip(in_8_bits(stored, least_bits), conversions, strict=True)
    ]


def deep_pixels(message: Any) -> NDArray[Any] | None:
    """Those of a 16-bit picture, as stored. None for any other, which is not unpacked."""
    if is_compressed(message):
        deep = is_deep(_header(np.frombuffer(message.data, np.uint8), message.format))
    else:
        deep = ENCODINGS.get(_encoding(message), [""])[0] in ("u2", "i2", "i4")
    return _stored(message)[0] if deep else None


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def decode_depth(message: Any) -> Floats:
    """Metres, NaN where unknown. Integers are millimetres and floats are metres, as in REP 118."""
    if is_compressed(message):
        values = _decompressed_depth(message)
    elif element := DEPTH_ELEMENTS.get(_encoding(message)):
        values = _elements(message, element, 1, message.height)[..., 0]
    else:
        raise SenseError(f"depth must be 16UC1 in millimetres or 32FC1 in metres, not {message.encoding!r:.40}")
    with np.errstate(over="ignore", invalid="ignore"):
        metres = values.astype(np.float32) / np.float32(1 if values.dtype.kind == "f" else 1000)
    if values.dtype.kind != "f":
        metres[values == np.iinfo(values.dtype).max] = np.nan  # as some drivers mark a pixel without a reading
    metres[~(np.isfinite(metres) & (metres > 0))] = np.nan
    return metres


def decode_disparity(message: Any) -> Floats:
    """A DisparityImage in pixels, NaN where unknown. Its rule is that cx left - cx right is already taken off."""
    image = message.image
    if _encoding(image) != "32fc1":
        raise SenseError(f"disparity must be 32FC1, not {image.encoding!r:.40}")
    disparity = _elements(image, "f4", 1, image.height)[..., 0].copy()
    disparity[~(np.isfinite(disparity) & (disparity >= message.min_disparity))] = np.nan
    return disparity


def _encoding(message: Any) -> str:
    encoding = str(message.encoding).strip().lower()
    return f"{encoding}1" if encoding[:-1] in _OPENCV_ELEMENTS and encoding.endswith("c") else encoding


def _stored(message: Any) -> tuple[NDArray[Any], int | None]:
    """The pixels, and their conversion to RGB."""
    return _decompressed(message) if is_compressed(message) else _raw(message)


def _raw(message: Any) -> tuple[NDArray[Any], int | None]:
    encoding = _encoding(message)
    if encoding.endswith("c2"):
        raise SenseError(f"{message.encoding!r:.40} does not say what its two channels are; name it uyvy or yuyv")
    if encoding not in ENCODINGS:
        raise SenseError(
            f"the encoding {message.encoding!r:.40} is not supported; "
            "use rgb, bgr, rgba, bgra, mono or Bayer in 8 or 16 bits, uyvy, yuyv, nv12, nv21 or nv24"
        )
    element, channels, conversion = ENCODINGS[encoding]
    planar, height, width = encoding in _PLANAR, message.height, message.width
    if encoding == "nv24":
        return _nv24(message), None
    if ((planar or channels == 2) and width % 2) or (planar and height % 2):
        raise SenseError(f"{encoding} needs an even size, not {width}x{height}")
    return _unsigned(_elements(message, element, channels, height * 3 // 2 if planar else height)), conversion


def _nv24(message: Any) -> Rgb:
    """A plane of luma, then one of U and V whose rows are twice as long, padding and all."""
    height, width = message.height, message.width
    luma = _elements(message, "u1", 1, 3 * height)[:height]
    data = np.frombuffer(message.data, np.uint8)
    step = width if data.size == 3 * height * width else message.step or width
    chroma = data[height * step : 3 * height * step].reshape(height, step, 2)[:, :width]
    return cv2.transform(np.dstack([luma, chroma]), _YUV_TO_RGB)


def _unsigned(pixels: NDArray[Any]) -> NDArray[Any]:
    """Floats run to 1, unless many go far past it; then they are counts, as integers are."""
    if pixels.dtype.kind == "u":
        return pixels
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels, posinf=0).clip(0, 65535)
        if (pixels > 2).mean() < 0.01:
            return np.rint(pixels.clip(0, 1) * 255).astype(np.uint8)
    return np.rint(pixels.astype(np.float32).clip(0, 65535)).astype(np.uint16)


def _elements(message: Any, element: str, channels: int, rows: int) -> NDArray[Any]:
    """Rows × width × channels, without the padding, in this machine's byte order."""
    check_image_size(message.height, message.width)
    stored = np.dtype(element).newbyteorder(">" if message.is_bigendian else "<")
    row_bytes = message.width * channels * stored.itemsize
    data = np.frombuffer(message.data, np.uint8)
    # For planes, drivers differ on what `step` means; where the data has no room for padding it does not matter.
    step = row_bytes if not message.step or (rows != message.height and data.size == rows * row_bytes) else message.step
    what = f"{message.width}x{message.height} {message.encoding}"
    if step < row_bytes:
        raise SenseError(f"step is {step}, but a row of {what} takes {row_bytes} bytes")
    if data.size < step * rows:
        raise SenseError(f"data is short: {data.size:,} bytes, but {what} with step {step} takes {step * rows:,}")
    strides = (step, channels * stored.itemsize, stored.itemsize)
    return np.require(np.ndarray((rows, message.width, channels), stored, data, strides=strides), element, ["C", "A"])


def _decompressed(message: Any) -> tuple[NDArray[Any], int | None]:
    """image_transport's format reads "ORIGINAL; CODEC compressed STORED"."""
    original, _, codec = str(message.format).lower().partition(";")
    if "compresseddepth" in codec:
        raise SenseError("this is a depth image, where a picture is needed")
    pixels = _unpack(np.frombuffer(message.data, np.uint8), message.format)
    channels = pixels.size // (pixels.shape[0] * pixels.shape[1])
    layout = _OPENCV_LAYOUTS[channels]
    if channels == 3 and "compressed rgb" in codec:
        layout = "rgb"
    elif channels == 1 and (mosaic := original.strip().rstrip("168")).startswith("bayer") and mosaic in _LAYOUTS:
        layout = mosaic
    return pixels, _LAYOUTS[layout][1]


def _decompressed_depth(message: Any) -> NDArray[Any]:
    description = str(message.format).lower()
    data = np.frombuffer(message.data, np.uint8)
    prefixed = "compresseddepth" in description or data[_DEPTH_PREFIX.size :][:4].tobytes() == b"\x89PNG"
    packed = data[_DEPTH_PREFIX.size :] if prefixed else data
    values = decode_rvl(packed) if "rvl" in description else _unpack(packed, message.format)
    if values.ndim != 2 or values.itemsize != 2:
        raise SenseError(f"compressed depth must be a 16-bit grey PNG, and this {message.format!r:.60} is not")
    if not (prefixed and description.startswith("32fc1")):
        return values
    _, scale, offset = _DEPTH_PREFIX.unpack_from(data.data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values - offset), np.nan)


def _unpack(data: NDArray[Any], description: str) -> NDArray[Any]:
    # The header alone first, since a few bytes can unpack to gigabytes.
    check_image_size(*_header(data, description).size[::-1])
    pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
        raise _unreadable(description)
    return pixels


def _header(data: NDArray[Any], description: str) -> ImageFile:
    try:
        return Image.open(io.BytesIO(data.data), formats=("JPEG", "PNG", "TIFF"))
    except Image.DecompressionBombError:
        raise SenseError(f"the compressed image is over the limit of {MAX_IMAGE_PIXELS:,} pixels") from None
    except (OSError, ValueError):
        raise _unreadable(description) from None


def _unreadable(description: str) -> SenseError:
    return SenseError(f"the compressed image ({description!r:.60}) is not a whole JPEG, PNG or TIFF")
