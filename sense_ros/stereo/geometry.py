"""Disparity or depth to metres and points."""

from typing import TYPE_CHECKING

import numpy as np

from sense_ros.arrays import Floats
from sense_ros.camera.calibration import Calibration
from sense_ros.lazy import lazy

if TYPE_CHECKING:
    from torch import Tensor


class Geometry:
    """Where each pixel lies. Nothing is computed, or fetched from the device, until it is asked for.

    `calibration` describes the image at its own size, and its baseline is 0 unless it can be trusted.
    """

    def __init__(
        self, calibration: Calibration | None = None, disparity: "Tensor | None" = None, depth: "Tensor | None" = None
    ) -> None:
        self.calibration = calibration
        self.focal = calibration.fx if calibration else None
        self.baseline = calibration.baseline if calibration and calibration.baseline else None
        self._disparity, self._depth = disparity, depth

    @lazy
    def depth(self) -> Floats | None:
        """H×W metres along the optical axis, NaN where unknown."""
        if self._depth is not None:
            return self._depth.cpu().numpy()
        if self._disparity is None or self.calibration is None or self.baseline is None:
            return None
        parallax = self._disparity - self.calibration.cx_offset
        return (self.calibration.fx * self.baseline / parallax.where(parallax > 0, np.nan)).cpu().numpy()

    @lazy
    def points(self) -> Floats | None:
        """H×W×3 metres in the left optical frame: x right, y down, z forward."""
        if (camera := self.calibration) is None or (depth := self.depth) is None:
            return None
        rows, columns = (np.arange(length, dtype=np.float32) for length in depth.shape)
        x, y = (columns - camera.cx) / camera.fx, (rows[:, None] - camera.cy) / camera.fy
        return np.stack([x * depth, y * depth, depth], axis=-1)
