"""Where each pixel of a later frame lay in a key frame, which the network saw, and how sure that is."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sense_ros.arrays import Floats
from sense_ros.inference.result import Labels
from sense_ros.inference.streams.flow import MOST_GAIN, Glance, gain, places, sample, within

# Grid pixels to the neighbours whose motion a pixel tries, and then to those whose very origin it tries.
MOTION_REACH, ORIGIN_REACHES = 8, (3, 1)
# Colour errors in grey levels. Up to the first a pixel is what the network saw, and from the second it is not.
SAME, OTHER = 16, 44
LEAST_TRUST = 0.3  # on average over what the key had in view; with less there is nothing to stand on
FINE = 2  # pixels of the key's enlarged colours to a grid pixel
_TRUST = np.interp(np.arange(256), (SAME, OTHER), (1, 0)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Trail:
    key: Glance
    colors: NDArray[Any]  # the key's, enlarged once, which is quicker than interpolating at each try
    at: Glance
    offsets: Floats  # from each pixel of `at` to its origin in `key`
    trust: Floats
    rounds: int = 0  # of fitting, so far

    @classmethod
    def start(cls, key: Glance) -> "Trail":
        height, width = key.grey.shape
        enlarge = np.array([[FINE, 0, 0], [0, FINE, 0]], np.float32)
        colors = cv2.warpAffine(key.color, enlarge, (FINE * width, FINE * height), borderMode=cv2.BORDER_REPLICATE)
        return cls(key, colors, key, np.zeros((height, width, 2), np.float32), np.ones((height, width), np.float32))

    def advanced(self, now: Glance, flow: Floats, rounds: int = 1) -> "Trail | None":
        """None once the frame has too little in common with the key."""
        grid = places(now.grey.shape)
        stepped = flow + grid
        origins = sample(self.offsets, stepped, cv2.INTER_LINEAR)
        origins += stepped
        if not 1 / MOST_GAIN <= (brighter := gain(self.key, now, origins)) <= MOST_GAIN:
            return None
        origins *= FINE
        numbers = range(self.rounds, self.rounds + rounds)
        error, seen = _fit(origins, self.colors, cv2.convertScaleAbs(now.color, alpha=1 / brighter), numbers)
        trust = cv2.LUT(error, _TRUST)
        if cv2.mean(trust, seen)[0] < LEAST_TRUST:
            return None
        return Trail(self.key, self.colors, now, cv2.addWeighted(origins, 1 / FINE, grid, -1, 0), trust, numbers.stop)

    def carry(self, labels: Labels) -> Labels:
        """The key's labels on the pixels of `at`, at full size."""
        size, (height, width) = self.at.shape[::-1], self.trust.shape
        scales = np.tile(np.array([size[0] / width, size[1] / height], np.float32), (width, 1))
        offsets = cv2.medianBlur(np.rint(self.offsets * scales).astype(np.int16), 3)
        at = cv2.resize(offsets, size, interpolation=cv2.INTER_NEAREST_EXACT)
        at += places(self.at.shape, np.int16)
        confidence = sample(labels.confidence, at)
        confidence *= cv2.resize(self.trust, size)
        return Labels(sample(labels.ids, at), confidence, labels.seconds)


def _fit(origins: Floats, key: NDArray[Any], now: NDArray[Any], rounds: range) -> tuple[NDArray[Any], NDArray[Any]]:
    """Improves `origins` in place by rounds of PatchMatch. Gives each pixel's colour error, and 255 if it was in view.

    Flow drags the ground along with a thing's edge, and when chained it drifts. The key's colours mend both.
    """
    height, width = now.shape[:2]
    grid = places((height, width), np.float32, FINE)

    def error_at(tried: Floats) -> NDArray[Any]:
        return cv2.blur(cv2.cvtColor(cv2.absdiff(sample(key, tried), now), cv2.COLOR_RGBA2GRAY), (3, 3))

    def take_where_better(tried: Floats) -> None:
        error = error_at(tried)
        cv2.copyTo(tried, cv2.compare(error, best, cv2.CMP_LT), origins)
        cv2.min(error, best, best)

    def neighbours(field: Floats, reach: int, turn: int) -> list[Floats]:
        """Those above and below, or on the next turn those beside."""
        down, across = (0, reach) if turn % 2 else (reach, 0)
        padded = cv2.copyMakeBorder(field, down, down, across, across, cv2.BORDER_REPLICATE)
        return [padded[:height, :width], padded[2 * down :, 2 * across :]]

    best = error_at(origins)
    # What has come in over the frame's edge stays unseen, however much it resembles its neighbour.
    seen = within(origins, key.shape[:2], FINE)
    best &= seen
    take_where_better(grid)  # for what stands still in the picture, as a thing does that the camera follows
    for number in rounds:
        for motion in neighbours(origins - grid, MOTION_REACH, number):
            take_where_better(cv2.add(motion, grid))
        for turn, reach in enumerate(ORIGIN_REACHES, number + 1):
            for origin in neighbours(origins, reach, turn):
                take_where_better(origin)
    return cv2.max(cv2.blur(best, (5, 5)), ~seen), seen
