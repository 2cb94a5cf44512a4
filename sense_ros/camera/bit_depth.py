"""Deep pictures in 8 bits. Neither an encoding nor a file says how many of 16 bits a sensor fills."""

from collections.abc import Iterable, Sequence
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ImageFile import ImageFile

_SAMPLES = 20_000
_STRAY_SHARE = 0.001  # of the pixels, which may be hot
_BLACK_BITS = 4  # left unused, they keep a picture under 16 of 255
_BLACK_FRAMES = 100


class BitDepth:
    """One camera's: the most bits that it has filled, so that a dark frame stays dark."""

    def __init__(self) -> None:
        self.bits = 8
        self._shape: tuple[int, ...] = ()
        self._black: list[int] = []

    def see(self, views: Sequence[NDArray[Any]]) -> None:
        filled, is_new_mode = filled_bits(views), views[0].shape != self._shape
        self.bits, self._shape = filled if is_new_mode else max(filled, self.bits), views[0].shape
        self._black = [*self._black, filled] if filled <= self.bits - _BLACK_BITS else []
        if len(self._black) == _BLACK_FRAMES:
            # Otherwise one frame of garbage, or a driver restarted at fewer bits, would blind the camera for good.
            self.bits, self._black = max(self._black), []


def filled_bits(views: Iterable[NDArray[Any]]) -> int:
    """The fewest of 8, 10, 12 and so on that hold all but a few stray pixels of each view."""
    top = max((_bright_value(view) for view in views if view.itemsize > 1), default=0)
    return max(8, (top.bit_length() + 1) // 2 * 2)


def in_8_bits(views: Sequence[NDArray[Any]], least_bits: int = 8) -> list[NDArray[Any]]:
    """The views of a frame get one scale, so that a matcher sees the same brightness in each."""
    shift = max(least_bits, filled_bits(views)) - 8
    return [view if view.itemsize == 1 else (view >> shift).clip(0, 255).astype(np.uint8) for view in views]


def is_deep(image: ImageFile) -> bool:
    """By its header. Pillow's mode does not tell, as it would keep only the upper byte of a colour."""
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(258, 8)) > 8)  # BitsPerSample
    layout = str(image.tile[0][3]) if image.format in ("PNG", "PPM") and image.tile else ""
    return image.mode.startswith("I") or ";16" in layout or "65535" in layout


def _bright_value(view: NDArray[Any]) -> int:
    step = isqrt(view.shape[0] * view.shape[1] // _SAMPLES) | 1  # odd, to meet every colour of a Bayer pattern
    values = np.atleast_3d(view)[::step, ::step, :3].max(axis=2).ravel()
    rank = max(0, values.size - 2 - int(values.size * _STRAY_SHARE))
    return max(0, int(np.partition(values, rank)[rank]))
