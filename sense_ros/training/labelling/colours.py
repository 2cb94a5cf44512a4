"""The everyday name of a region's colour."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sense_ros.arrays import Ids, Rgb

COLOURS = ("red", "yellow", "green", "blue", "white", "black")
# OpenCV's hues run from 0 to 179.
HUES = {"red": ((0, 7), (170, 179)), "yellow": ((21, 34),), "green": ((38, 85),), "blue": ((95, 128),)}
LEAST_SHARE = 0.5


def colour_ids(image: Rgb) -> Ids:
    """Each pixel's index into COLOURS, or one past its end."""
    hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2HSV))
    ids = np.full(hue.shape, len(COLOURS), np.uint8)
    for colour, ranges in HUES.items():
        for low, high in ranges:
            ids[(hue >= low) & (hue <= high) & (saturation > 90) & (value > 60)] = COLOURS.index(colour)
    ids[(saturation < 35) & (value > 175)] = COLOURS.index("white")
    ids[value < 45] = COLOURS.index("black")
    return ids


def main_colour(counts: NDArray[Any]) -> str:
    """From a region's number of pixels with each id. Empty where no colour fills most of it."""
    return COLOURS[counts[:-1].argmax()] if counts[:-1].max() > LEAST_SHARE * counts.sum() else ""
