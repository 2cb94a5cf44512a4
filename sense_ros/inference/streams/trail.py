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
_TRUST = np.interp(np.arange(256), (SAME, OTHER), (1, 0)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Trail:
    key: Glance
    at: Glance
    offsets: Floats  # from each pixel of `at` to its origin in `key`
    trust: Floats

    @classmethod
    def start(cls, key: Glance) -> "Trail":
        return cls(key, key, np.zeros((*key.grey.shape, 2), np.float32), np.ones(key.grey.shape, np.float32))

    def advanced(self, now: Glance, flow: Floats) -> "Trail | None":
        """None once the frame has too little in common with the key."""
        grid = places(now.grey.shape)
        stepped = flow + grid
        origins = sample(self.offsets, stepped, cv2.INTER_LINEAR)
        origins += stepped
        if not 1 / MOST_GAIN <= (brighter := gain(self.key, now, origins)) <= MOST_GAIN:
            return None
        error = _fit(origins, cv2.convertScaleAbs(self.key.color, alpha=brighter), now.color)
        trust = cv2.LUT(error, _TRUST)
        if cv2.mean(trust, within(origins, trust.shape))[0] < LEAST_TRUST:
            return None
        return Trail(self.key, now, origins - grid, trust)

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


def _fit(origins: Floats, key: NDArray[Any], now: NDArray[Any]) -> NDArray[Any]:
    """Improves `origins` in place by one round of PatchMatch, and returns each pixel's colour error.

    Flow drags the ground along with a thing's edge, and when chained it drifts. The key's colours mend both.
    """
    height, width = now.shape[:2]
    grid = places((height, width))

    def error_at(tried: Floats) -> NDArray[Any]:
        differences = cv2.absdiff(sample(key, tried, cv2.INTER_LINEAR), now)
        return cv2.blur(cv2.cvtColor(differences, cv2.COLOR_RGBA2GRAY), (3, 3))

    def take_where_better(tried: Floats) -> None:
        error = error_at(tried)
        cv2.copyTo(tried, cv2.compare(error, best, cv2.CMP_LT), origins)
        cv2.min(error, best, best)

    def neighbours(field: Floats, reach: int) -> list[Floats]:
        padded = cv2.copyMakeBorder(field, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
        corners = (0, reach), (2 * reach, reach), (reach, 0), (reach, 2 * reach)
        return [padded[top : top + height, left : left + width] for top, left in corners]

    best = error_at(origins)
    for motion in neighbours(origins - grid, MOTION_REACH):
        take_where_better(cv2.add(motion, grid))
    # What has come in over the frame's edge stays unseen, however much it resembles its neighbour.
    seen = within(origins, (height, width))
    best &= seen
    for reach in ORIGIN_REACHES:
        for origin in neighbours(origins, reach):
            take_where_better(origin)
    return cv2.max(cv2.blur(best, (5, 5)), ~seen)
