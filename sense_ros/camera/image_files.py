"""Pictures, label images and maps of numbers, read from files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from PIL.ImageFile import ImageFile

from sense_ros.arrays import Floats, Ids, Rgb
from sense_ros.camera.bit_depth import in_8_bits, is_deep
from sense_ros.errors import SenseError
from sense_ros.limits import check_image_size

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".pfm"})
ID_MODES = ("1", "L", "P", "I", "I;16", "I;16B")


def is_image_file(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def read_rgb(path: Path | str) -> Rgb:
    """Any picture as 8-bit RGB, turned upright as a viewer shows it. Alpha is dropped."""
    return read_pair(path, None)[0]


def read_pair(left: Path | str, right: Path | str | None) -> tuple[Rgb, Rgb | None]:
    """As `read_rgb`, with one scale for both views if they have more than 8 bits."""
    views = in_8_bits([read_colours(path) for path in (left, right) if path])
    return views[0], views[1] if right else None


def read_ids(path: Path) -> Ids:
    """A label image's ids; those of a palette image are its indices."""
    with _opened(path) as image:
        _check_ids(image)
        return np.array(image).astype(np.uint16 if image.mode.startswith("I") else np.uint8)


def read_coloured_ids(path: Path, colours: Mapping[tuple[int, ...], int]) -> Ids:
    """The id of each pixel's colour. A grey image holds ids itself, and so does a palette of other colours."""
    with _opened(path) as image:
        if image.mode not in ("RGB", "RGBA", "P") or image.format == "JPEG":
            return read_ids(path)
        packed = np.array(image.convert("RGB")).astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
        present, places = np.unique(packed.ravel(), return_inverse=True)
        found = [(value >> 16, value >> 8 & 255, value & 255) for value in present.tolist()]
        if not (strangers := [colour for colour in found if colour not in colours]):
            return np.array([colours[colour] for colour in found], np.uint8)[places].reshape(packed.shape)
        if image.mode != "P":
            raise SenseError(f"its colour {strangers[0]} is no class's")
    return read_ids(path)


def read_measurements(path: Path, *, step: float, offset: int = 0) -> Floats:
    """Disparity or depth, NaN where it is not positive. Integers count in `step`s from `offset`; floats are as is."""
    with _opened(path) as image:
        _check_measurements(image)
        values = np.array(image).astype(np.float32)
        known = np.isfinite(values) & (values > 0)
        return np.where(known, values if image.mode == "F" else (values - offset) * step, np.float32("nan"))


def read_depth(path: Path, step: float = 0.001) -> Floats:
    """Metres. The largest 16-bit value marks a pixel without a reading, as 0 does."""
    metres = read_measurements(path, step=step)
    return np.where(metres == np.float32(65535) * np.float32(step), np.float32("nan"), metres)


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height that `read_rgb` gives. This and the next two read the header alone."""
    with _opened(path) as image:
        return (image.height, image.width) if _orientation(image) > 4 else image.size


def ids_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        _check_ids(image)
        return image.size


def measurements_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        _check_measurements(image)
        return image.size


@contextmanager
def _opened(path: Path | str) -> Iterator[ImageFile]:
    try:
        with Image.open(path) as image:
            check_image_size(image.height, image.width)
            yield image
    except Image.UnidentifiedImageError:
        raise SenseError(f"cannot read {path}: it is not an image") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SenseError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_colours(path: Path | str) -> NDArray[Any]:
    """RGB in as many bits as the file has."""
    with _opened(path) as image:
        if image.mode == "F":
            raise SenseError("it holds floating-point numbers, not a picture")
        if image.mode.startswith("I"):
            return np.dstack([np.asarray(image)] * 3)
        if is_deep(image):
            flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
            if (pixels := cv2.imdecode(np.fromfile(path, np.uint8), flags)) is None:
                raise SenseError("it is truncated or damaged")
            return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
        upright = ImageOps.exif_transpose(image) if _orientation(image) > 1 else image
        assert upright is not None
        return np.array((upright.convert("RGBA") if upright.mode == "P" else upright).convert("RGB"))


def _orientation(image: Image.Image) -> int:
    # Cameras tag only JPEGs, and looking for a PNG's tag would decode all of it.
    tag = image.getexif().get(ExifTags.Base.Orientation) if image.format in ("JPEG", "MPO") else None
    return tag if isinstance(tag, int) and 1 <= tag <= 8 else 1


def _check_ids(image: Image.Image) -> None:
    if image.format == "JPEG":
        raise SenseError("JPEG blurs ids; save labels as PNG")
    if image.mode not in ID_MODES:
        raise SenseError(f"labels must be ids in one grey or palette channel, not {image.mode}")


def _check_measurements(image: Image.Image) -> None:
    if not image.mode.startswith(("I", "F")):
        raise SenseError(f"disparity and depth must be one 16-bit or floating-point channel, not {image.mode}")
