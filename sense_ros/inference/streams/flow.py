"""How the picture moved from one frame to another, and whether it is the same scene at all."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import DTypeLike, NDArray

from sense_ros.arrays import Floats, Rgb, Shape
from sense_ros.lazy import lazy

GRID_PIXELS = 43_200
GRID_SIDES = 64, 640  # DIS needs room for its pyramid
MOST_GAIN = 1.7  # of a glance's brightness; more is no longer the camera's exposure
# The share of two frames' fine detail that the flow leaves unexplained. Moving scenes give 0.1 to 0.4, cuts 0.55 up.
CUT = 0.52
NOISE = 1.5  # grey levels of detail that a blank wall may show
# Lifts the shadows, where things differ by few grey levels, but not the noise of black.
_CURVE = (np.arange(256) + 8) ** 0.6
_LIFTED = np.rint(255 * (_CURVE - _CURVE[0]) / np.ptp(_CURVE)).astype(np.uint8)


class Glance:
    """A frame, small enough to follow at camera rate."""

    def __init__(self, image: Rgb) -> None:
        self.shape: Shape = image.shape[0], image.shape[1]
        scale = (GRID_PIXELS / (self.shape[0] * self.shape[1])) ** 0.5
        height, width = (int(np.clip(round(side * scale), *GRID_SIDES)) for side in self.shape)
        # OpenCV averages areas quickly only by a whole factor, and moves four channels faster than three.
        small = cv2.resize(cv2.resize(image, (2 * width, 2 * height)), (width, height), interpolation=cv2.INTER_AREA)
        small = cv2.LUT(small, _LIFTED)
        self.color, self.grey = cv2.cvtColor(small, cv2.COLOR_RGB2RGBA), cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)

    @lazy
    def detail(self) -> NDArray[np.int16]:
        return _detail(self.grey)


class Flow:
    """OpenCV's DIS. Each stream has its own, as a frame's motion is the first guess at the next one's."""

    def __init__(self) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(1)
        self._dis.setPatchSize(4)
        self._dis.setPatchStride(3)
        self._dis.setGradientDescentIterations(8)
        # One gain for the whole frame instead: a patch's own brightness is what tells a plain thing from its ground.
        self._dis.setUseMeanNormalization(False)
        self._last: tuple[Glance, Floats] | None = None

    def back(self, now: Glance, before: Glance) -> Floats | None:
        """How far from its place each pixel of `now` lay in `before`; None across a cut."""
        if now.shape != before.shape:
            return None
        grid = places(now.grey.shape)
        guess = self._last[1].copy() if self._last and self._last[0] is before else None
        brighter = gain(before, now, grid if guess is None else guess + grid)
        earlier = cv2.convertScaleAbs(before.grey, alpha=min(max(brighter, 1 / MOST_GAIN), MOST_GAIN))
        flow = self._dis.calc(now.grey, earlier, guess)  # type: ignore[arg-type]
        # Smoothed, because patches this small can piece any picture together from another.
        moved = _detail(sample(earlier, cv2.blur(flow, (15, 15)) + grid, cv2.INTER_LINEAR))
        shown = cv2.norm(moved, cv2.NORM_L1) + cv2.norm(now.detail, cv2.NORM_L1) + NOISE * moved.size
        if cv2.norm(moved, now.detail, cv2.NORM_L1) >= CUT * shown:
            return None
        if not self._last or self._last[0] is not now:
            self._last = now, flow
        return flow


def gain(before: Glance, now: Glance, origins: Floats) -> float:
    """How many times as bright `now` is as `before` was at `origins`; infinite if all of them are out of view."""
    origins = np.ascontiguousarray(origins[4::10, 4::10])
    ratios = (now.grey[4::10, 4::10] + np.float32(4)) / (sample(before.grey, origins) + np.float32(4))
    ratios = ratios[within(origins, before.grey.shape) > 0]
    return float(np.sort(ratios)[ratios.size // 2]) if ratios.size else np.inf


def within(origins: Floats, shape: tuple[int, ...], margin: int = 1) -> NDArray[Any]:
    """255 where a place lies in the frame, else 0."""
    return cv2.inRange(origins, (-margin, -margin), shape[::-1])


@lru_cache(maxsize=12)
def places(shape: tuple[int, ...], kind: DTypeLike = np.float32, scale: int = 1) -> NDArray[Any]:
    """Each pixel's own x and y."""
    return np.stack(list(np.indices(shape, kind))[::-1], -1) * scale


def sample(image: NDArray[Any], at: NDArray[Any], interpolation: int = cv2.INTER_NEAREST) -> NDArray[Any]:
    return cv2.remap(image, at, None, interpolation, borderMode=cv2.BORDER_REPLICATE)


def _detail(grey: NDArray[Any]) -> NDArray[Any]:
    return cv2.subtract(grey, cv2.blur(grey, (9, 9)), dtype=cv2.CV_16S)
