"""The real stereo pair in scikit-image's wheel: Middlebury's motorcycle (Scharstein et al. 2014)."""

from collections.abc import Iterator

import cv2
import numpy as np

from sense_ros.arrays import Rgb
from sense_ros.camera.calibration import Calibration
from sense_ros.errors import SenseError

# As scikit-image documents it.
CALIBRATION = Calibration(fx=994.978, cx=311.193, cy=254.877, baseline=0.193001, cx_offset=-31.086, size=(741, 500))


def sample_pair(size: tuple[int, int] | None = None) -> tuple[Rgb, Rgb]:
    """Left and right, stretched to `size` (width, height) if that is given."""
    try:
        from skimage.data import stereo_motorcycle
    except ImportError:
        raise SenseError("the sample pair comes with scikit-image: pip install scikit-image") from None
    left, right, _ = stereo_motorcycle()
    return (cv2.resize(left, size), cv2.resize(right, size)) if size else (left, right)


def panned(image: Rgb, count: int) -> Iterator[Rgb]:
    """The frames of a camera that sways once round a circle, a twentieth of the image's width across."""
    height, width = image.shape[:2]
    shifts = width / 40 * np.exp(2j * np.pi * np.arange(count) / count)
    moves = (np.array([[1, 0, round(shift.real)], [0, 1, round(shift.imag)]], float) for shift in shifts)
    return (cv2.warpAffine(image, move, (width, height), borderMode=cv2.BORDER_REFLECT) for move in moves)
