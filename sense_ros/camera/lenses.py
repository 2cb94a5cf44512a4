"""Lens models, and the rectification of two cameras whose files give only the pose between them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from sense_ros.arrays import Floats
from sense_ros.camera.optics import IDENTITY, Camera, Pinhole
from sense_ros.errors import SenseError
from sense_ros.files import plain
from sense_ros.limits import MAX_CAMERAS

# Each model's number of coefficients and its spellings, without punctuation.
_MODELS = {
    "plumb_bob": (14, "(plumbbob|rational(polynomial)?|radtan8?|radialtangential|(modified|inverse)?brownconrady"
                      "|(full)?opencv(pinhole)?|pinhole(radtan8?)?|none|)"),
    "equidistant": (4, "(pinhole)?equi(distant)?|(opencv)?fisheye|kannalabrandt[48]?|kb[48]"),
    "fov": (1, "fov|ftheta"),
    "omni": (5, "omni|mei"),
    "ds": (2, "ds|doublesphere"),
    "eucm": (2, "eucm"),
}  # fmt: skip


def lens_of(camera: Camera) -> tuple[str, Floats]:
    """The model's one name here, and all of its coefficients."""
    for name, (count, spellings) in _MODELS.items():
        if re.fullmatch(spellings, plain(camera.model)):
            if any(camera.distortion[count:]):
                raise SenseError(f"{len(camera.distortion)} distortion coefficients are too many for {camera.model!r}")
            return name, np.array((camera.distortion + (0.0,) * count)[:count])
    raise SenseError(f"rectify does not know the distortion model {camera.model!r:.40}; it knows {', '.join(_MODELS)}")


def source_pixels(camera: Camera) -> tuple[Floats, Floats]:
    """For each pixel of the rectified image, its column and its row in the raw one."""
    if min(camera.raw.fx, camera.raw.fy) <= 0:
        raise SenseError("rectify needs each camera's matrix K, and the calibration lacks one")
    assert camera.size
    (model, coefficients), turn = lens_of(camera), np.reshape(camera.rotation, (3, 3))
    if model not in _PROJECTIONS:
        make = cv2.fisheye.initUndistortRectifyMap if model == "equidistant" else cv2.initUndistortRectifyMap
        return make(camera.raw.matrix(), coefficients, turn, camera.rectified.matrix(), camera.size, cv2.CV_32FC1)
    rays = np.moveaxis(rays_of(camera.rectified, camera.size) @ turn, -1, 0)
    x, y = _PROJECTIONS[model](*rays, *coefficients)
    return (x * camera.raw.fx + camera.raw.cx).astype(np.float32), (y * camera.raw.fy + camera.raw.cy).astype(
        np.float32
    )


@lru_cache(maxsize=MAX_CAMERAS)
def rays_of(pinhole: Pinhole, size: tuple[int, int]) -> Floats:
    """H×W×3: each pixel's point at a depth of 1. Every frame of depth needs it, so it is shared: never write to it."""
    rows, columns = np.indices(size[::-1], np.float32)
    return np.dstack([(columns - pinhole.cx) / pinhole.fx, (rows - pinhole.cy) / pinhole.fy, np.ones_like(rows)])


def undistorted(camera: Camera) -> Camera:
    """With a rectified view that is as sharp as the raw one at its centre."""
    model, coefficients = lens_of(camera)
    gain = float(_PROJECTIONS[model](1e-6, 0.0, 1.0, *coefficients)[0] / 1e-6) if model in _PROJECTIONS else 1.0
    rectified = camera.raw._replace(fx=camera.raw.fx * gain, fy=camera.raw.fy * gain)
    return replace(camera, rectified=rectified, rotation=IDENTITY)


def rectified_pair(first: Camera, second: Camera, turn: Floats, shift: Floats) -> tuple[Camera, Camera]:
    """The left and the right camera. A point p of the first's frame is `turn @ p + shift` in the second's."""
    if not np.allclose(turn @ turn.T, np.eye(3), atol=1e-2):
        raise SenseError("the rotation between the cameras is no rotation matrix")
    if abs(shift[0]) <= np.abs(shift[1:]).max():
        raise SenseError("the cameras are not side by side, which stereo needs")
    if shift[0] > 0:
        return rectified_pair(second, first, turn.T, -turn.T @ shift)
    baseline = float(np.linalg.norm(shift))
    is_plain = all(lens_of(one)[0] == "plumb_bob" and not any(one.distortion) for one in (first, second))
    if is_plain and np.allclose(turn, np.eye(3)) and not shift[1:].any() and first.raw[1::2] == second.raw[1::2]:
        return first, replace(second, position=baseline)
    # Only the two rotations are OpenCV's: its new projection needs the image size and a pinhole lens.
    k, d = np.eye(3), np.zeros(5)
    turns = cv2.stereoRectify(k, d, k, d, (2, 2), turn, shift.reshape(3, 1))[:2]
    left, right = (
        replace(
            camera, rectified=undistorted(first).rectified, rotation=tuple(own.ravel().tolist()), is_rectified_here=True
        )
        for camera, own in zip((first, second), turns, strict=True)
    )
    return left, replace(right, position=baseline)


def _fov(x: Any, y: Any, z: Any, w: float) -> tuple[Any, Any]:
    radius = np.maximum(np.hypot(x, y), 1e-12)
    gain = np.arctan2(2 * radius * np.tan(w / 2), z) / (w * radius) if w else 1 / z
    return x * gain, y * gain


def _omni(x: Any, y: Any, z: Any, xi: float, k1: float, k2: float, p1: float, p2: float) -> tuple[Any, Any]:
    depth = z + xi * np.sqrt(x * x + y * y + z * z)
    x, y = x / depth, y / depth
    r2 = x * x + y * y
    gain = 1 + k1 * r2 + k2 * r2 * r2
    return x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * gain + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)


def _eucm(x: Any, y: Any, z: Any, alpha: float, beta: float) -> tuple[Any, Any]:
    depth = alpha * np.sqrt(beta * (x * x + y * y) + z * z) + (1 - alpha) * z
    return x / depth, y / depth


def _double_sphere(x: Any, y: Any, z: Any, xi: float, alpha: float) -> tuple[Any, Any]:
    return _eucm(x, y, z + xi * np.sqrt(x * x + y * y + z * z), alpha, 1.0)


# The models that OpenCV lacks, as in Usenko, Demmel and Cremers 2018.
_PROJECTIONS: dict[str, Callable[..., tuple[Any, Any]]] = {
    "fov": _fov,
    "omni": _omni,
    "eucm": _eucm,
    "ds": _double_sphere,
}
