"""The size at which a frame is seen, its overlapping windows, and their cosine blend."""

import math
from dataclasses import dataclass
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.arrays import Shape
from sense_ros.settings import WindowSettings

# An overview with a smaller share of the frame's pixels is too coarse to be worth its time.
LEAST_OVERVIEW = 0.15


def working_shape(height: int, width: int, resolution: int, max_tokens: int, patch: int) -> Shape:
    """Multiples of `patch`, as near the image's shape as they allow."""
    scale = (resolution / min(height, width) if resolution else 1) / patch
    if max_tokens:
        scale = min(scale, math.sqrt(max_tokens / (height * width)))
    short = max(1, round(min(height, width) * scale))
    long = max(1, round(max(height, width) * scale))
    if max_tokens:
        short = min(short, math.isqrt(max_tokens))
        long = min(long, max_tokens // short)
    return (patch * short, patch * long) if height <= width else (patch * long, patch * short)


def to_pixels(image: Tensor, shape: Shape) -> Tensor:
    """H×W×3 uint8 to 1×3×h×w in 0..1."""
    planes = image.permute(2, 0, 1)[None]
    # Only the CPU resizes bytes, which it does several times faster than floats.
    return F.interpolate(planes if planes.is_cpu else planes.float(), shape, mode="bilinear", antialias=True) / 255


def to_disparity(disparity: Tensor | None, shape: Shape, device: torch.device) -> Tensor:
    """H×W with NaN to 1×1×h×w with 0, in pixels of the new size."""
    if disparity is None:
        return torch.zeros(1, 1, *shape, device=device)
    # Nearest, since a mean across an edge is a distance at which there is nothing.
    resized = F.interpolate(disparity[None, None], shape, mode="nearest-exact")
    return resized.nan_to_num(0.0, 0.0, 0.0).clamp(0, disparity.shape[1]) * (shape[1] / disparity.shape[1])


@dataclass(frozen=True)
class Windows:
    """Windows of one size that cover a frame. All figures are pixels of the frame, and multiples of `patch`."""

    frame: Shape
    shape: Shape
    corners: tuple[Shape, ...]
    patch: int
    weight: float = 1.0  # in a blend with what other windows have found

    @classmethod
    def plan(cls, height: int, width: int, settings: WindowSettings, square: int, patch: int) -> "Windows":
        frame = working_shape(height, width, settings.resolution, settings.max_tokens, patch)
        if not settings.window:
            frame = (max(frame[0], square), max(frame[1], square))
        longest = (settings.window or square) // patch
        overlap = min(math.ceil(settings.overlap / patch), longest // 2)
        (rows, tops), (columns, lefts) = (
            _along(side // patch, longest, overlap, bool(settings.window), patch) for side in frame
        )
        return cls(frame, (rows, columns), tuple(product(tops, lefts)), patch)

    @property
    def tokens(self) -> int:
        return self.shape[0] * self.shape[1] // self.patch**2

    def overview(self, longest: int) -> "Windows | None":
        """The whole frame as one small window, whose weight is its share of the pixels, up to a half."""
        scale = min(1.0, longest / max(self.frame))
        if len(self.corners) == 1 or scale**2 < LEAST_OVERVIEW:
            return None
        rows, columns = (self.patch * max(1, round(side * scale / self.patch)) for side in self.frame)
        return Windows((rows, columns), (rows, columns), ((0, 0),), self.patch, min(0.5, scale**2))

    def cut(self, frame: Tensor, batch: slice) -> Tensor:
        rows, columns = self.shape
        return torch.cat([frame[..., top : top + rows, left : left + columns] for top, left in self.corners[batch]])

    def shares(self, stride: int, device: torch.device) -> Tensor:
        """Each window's weight on its pixels, B×1×h×w: a raised cosine, scaled so that overlaps sum to one."""
        down, across = (
            torch.sin((torch.arange(side // stride, device=device) + 0.5) * (math.pi * stride / side)) ** 2
            for side in self.shape
        )
        weight = down[:, None] * across
        total = torch.zeros(self.frame[0] // stride, self.frame[1] // stride, device=device)
        for index in range(len(self.corners)):
            self.view(total, index, stride).add_(weight)
        return torch.stack([weight / self.view(total, index, stride) for index in range(len(self.corners))])[:, None]

    def view(self, frame: Tensor, index: int, stride: int) -> Tensor:
        top, left = (place // stride for place in self.corners[index])
        return frame[..., top : top + self.shape[0] // stride, left : left + self.shape[1] // stride]


def _along(length: int, longest: int, overlap: int, shrink: bool, patch: int) -> tuple[int, list[int]]:
    """The side and starts in pixels of the fewest windows over `length` tokens."""
    if length <= longest:
        return patch * length, [0]
    count = math.ceil((length - overlap) / (longest - overlap))
    side = math.ceil((length + (count - 1) * overlap) / count) if shrink else longest
    return patch * side, [patch * (index * (length - side) // (count - 1)) for index in range(count)]
