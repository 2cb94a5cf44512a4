"""Any number of overlapping masks as one image: an atom is the pixels that lie in exactly the same masks."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects

from sense_ros.arrays import Ids, Mask

Box = tuple[int, int, int, int]  # top, left, bottom, right
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Atoms:
    """A mask is then one truth value an atom. No atom spans two connected pieces of the label image."""

    def __init__(self, labels: Ids, masks: Iterable[Mask]) -> None:
        pieces = np.zeros(labels.shape, np.int32)
        for label in np.unique(labels):
            own = cv2.connectedComponents((labels == label).view(np.uint8))[1]
            pieces += np.where(own > 0, own + pieces.max(), 0)
        keys = pieces.astype(np.uint64)
        for mask in masks:
            keys *= _MIXER
            keys += mask
        _, self._firsts, ids, self.sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        self.ids = ids.reshape(labels.shape).astype(np.int32)
        self.labels, self.pieces = self.of(labels), self.of(pieces)
        self._boxes = np.array([(y.start, x.start, y.stop, x.stop) for y, x in find_objects(self.ids + 1)])

    def of(self, image: NDArray[Any]) -> NDArray[Any]:
        """Each atom's value in an image that is constant on it."""
        return image.ravel()[self._firsts]

    def size(self, member: Mask) -> int:
        return int(self.sizes @ member)

    def box(self, member: Mask) -> Box:
        boxes = self._boxes[member]
        (top, left), (bottom, right) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
        return top, left, bottom, right

    def counts(self, image: Ids, values: int) -> NDArray[Any]:
        """Atoms × values: how many of each atom's pixels have each value."""
        flat = np.bincount((self.ids * values + image).ravel(), minlength=len(self.sizes) * values)
        return flat.reshape(-1, values)
