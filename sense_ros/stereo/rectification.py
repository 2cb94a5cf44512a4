"""Raw images and depth to rectified ones."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from sense_ros.arrays import Floats, Rgb
from sense_ros.camera.lenses import rays_of, source_pixels
from sense_ros.camera.optics import IDENTITY, Camera
from sense_ros.limits import MAX_CAMERAS


def rectify(image: Rgb, camera: Camera) -> Rgb:
    maps = _maps(camera.for_raw_image((image.shape[1], image.shape[0])), nearest=False)
    # A black border would be an edge for the matcher, and a thing for the network.
    return cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def rectify_depth(depth: Floats, camera: Camera) -> Floats:
    """No value is blended with another, and what the raw view did not see is unknown."""
    camera = camera.for_raw_image((depth.shape[1], depth.shape[0]))
    moved = cv2.remap(depth, _maps(camera, nearest=True)[0], None, cv2.INTER_NEAREST, borderValue=np.nan)
    if camera.rotation == IDENTITY or camera.size is None:
        return moved
    # Depth lies along the optical axis, which has turned.
    return moved / (rays_of(camera.rectified, camera.size) @ np.array(camera.rotation[2::3], np.float32))


@lru_cache(maxsize=3 * MAX_CAMERAS)
def _maps(camera: Camera, nearest: bool) -> tuple[Any, Any]:
    return cv2.convertMaps(*source_pixels(camera), cv2.CV_16SC2, nninterpolation=nearest)
