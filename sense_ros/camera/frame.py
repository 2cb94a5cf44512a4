"""What a camera gives at one moment, as checked arrays."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sense_ros.arrays import Floats, Rgb
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.optics import Camera
from sense_ros.errors import SenseError
from sense_ros.limits import check_image_size


class DepthCamera(NamedTuple):
    camera: Camera
    pose: Floats  # 4×4: its optical frame in the left camera's


@dataclass(frozen=True, eq=False)
class Frame:
    left: Rgb
    right: Rgb | None = None
    disparity: Floats | None = None  # pixels
    depth: Floats | None = None  # metres
    calibration: Calibration | None = None
    depth_camera: DepthCamera | None = None  # None where the depth is aligned with the left image
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _check_image("left", self.left)
        if self.right is not None:
            _check_image("right", self.right)
            if self.left.shape != self.right.shape:
                sizes = (*self.left.shape[1::-1], *self.right.shape[1::-1])
                raise SenseError("the left image is {}x{}, but the right is {}x{}".format(*sizes))
        for name in ("disparity", "depth"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, _checked_map(name, np.asarray(values)))

    def copy(self) -> "Frame":
        """With arrays of its own, as a caller may fill the same buffers with the next frame."""
        arrays = {name: value.copy() for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]


def checked_pose(pose: Any) -> Floats | None:
    if pose is None:
        return None
    matrix = np.array(pose)
    if matrix.shape != (4, 4) or matrix.dtype.kind not in "fiu" or not np.isfinite(matrix).all():
        raise SenseError(f"pose must be a 4x4 array of finite numbers, not {pose!r:.80}")
    turn = matrix[:3, :3].astype(np.float64)
    is_rotation = np.allclose(turn @ turn.T, np.eye(3), atol=1e-2) and np.linalg.det(turn) > 0
    if not is_rotation or not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise SenseError("pose must hold a rotation, with the translation in its last column and 0, 0, 0, 1 below")
    return matrix.astype(np.float64)


def _check_image(side: str, image: Any) -> None:
    if not (isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.ndim == 3 and image.shape[2] == 3):
        found = f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
        raise SenseError(f"the {side} image must be an HxWx3 uint8 RGB array, not {found}")
    check_image_size(*image.shape[:2])


def _checked_map(name: str, values: Floats) -> Floats:
    values = values[..., 0] if values.shape[2:] == (1,) else values
    if values.ndim != 2 or values.dtype.kind not in "fiu":
        raise SenseError(f"{name} must be an HxW array of numbers, not {values.dtype} of shape {values.shape}")
    if name == "depth" and values.dtype.kind != "f":
        raise SenseError(f"depth must be floats in metres, not {values.dtype}: divide millimetres by 1000")
    check_image_size(*values.shape)
    return values
