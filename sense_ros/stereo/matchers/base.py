"""What every matcher does."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor

from sense_ros.arrays import Shape
from sense_ros.settings import RigSettings
from sense_ros.stereo.resizing import capped_shape

MAX_REACH = 1025


class Matcher(ABC):
    def __init__(self, settings: RigSettings, device: torch.device) -> None:
        self.settings = settings
        self.device = device

    def shape(self, height: int, width: int) -> Shape:
        """The shape at which it wants images of this size."""
        return capped_shape(height, width, self.settings.matcher_width)

    @abstractmethod
    def __call__(self, left: Tensor, right: Tensor, reach: int) -> Tensor:
        """From H×W×3 uint8 views to float32 disparity in its own pixels, NaN where unknown."""

    def reach(self, width: int, matched_width: int) -> int:
        """How many disparities to try, from 0 up, in an image that was shrunk from `width` to `matched_width`."""
        share = self.settings.max_disparity / width or 1 / 6
        return min(math.ceil(share * matched_width) + 1, matched_width, MAX_REACH)
