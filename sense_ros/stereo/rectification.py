"""Raw images to rectified ones."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from sense_ros.arrays import Rgb
from sense_ros.camera.calibration import Camera
from sense_ros.errors import SenseError
from sense_ros.limits import MAX_CAMERAS

PINHOLE_MODELS = ("", "plumb_bob", "rational_polynomial", "radtan")
FISHEYE_MODELS = ("equidistant", "fisheye")


def rectify(image: Rgb, camera: Camera) -> Rgb:
    # A black border would be an edge for the matcher, and a thing for the network.
    return cv2.remap(
        image, *_maps(camera, image.shape[1], image.shape[0]), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


@lru_cache(maxsize=2 * MAX_CAMERAS)
def _maps(camera: Camera, width: int, height: int) -> tuple[Any, Any]:
    if min(camera.raw.fx, camera.raw.fy) <= 0:
        raise SenseError("rectify needs each camera's matrix K, and the calibration lacks one")
    if camera.model not in PINHOLE_MODELS + FISHEYE_MODELS:
        known = ", ".join(PINHOLE_MODELS[1:] + FISHEYE_MODELS)
        raise SenseError(f"rectify does not know the distortion model {camera.model!r:.40}; it knows {known}")
    fisheye = camera.model in FISHEYE_MODELS
    count = 4 if fisheye else 14
    if any(camera.distortion[count:]):
        raise SenseError(f"{len(camera.distortion)} distortion coefficients are too many for {camera.model!r}")
    distortion = np.array((camera.distortion + (0.0,) * count)[:count])
    full_width, full_height = camera.size or (width, height)
    raw, rectified = (
        pinhole.scaled(width / full_width, height / full_height).matrix() for pinhole in (camera.raw, camera.rectified)
    )
    make = cv2.fisheye.initUndistortRectifyMap if fisheye else cv2.initUndistortRectifyMap
    return make(raw, distortion, np.reshape(camera.rotation, (3, 3)), rectified, (width, height), cv2.CV_16SC2)
