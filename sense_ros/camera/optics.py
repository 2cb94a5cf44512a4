"""One camera's optics, as CameraInfo describes them."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sense_ros.arrays import Floats, Size
from sense_ros.errors import SenseError

IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_GAZEBO_DEFAULT = (277, 277, 160, 120)  # for 320x240 images


class Pinhole(NamedTuple):
    fx: float
    fy: float
    cx: float
    cy: float

    def cropped(self, x: float, y: float) -> "Pinhole":
        return self._replace(cx=self.cx - x, cy=self.cy - y)

    def scaled(self, x: float, y: float) -> "Pinhole":
        # Pixel centres are whole numbers, so the fixed point of a resize is (-0.5, -0.5).
        return Pinhole(self.fx * x, self.fy * y, self.cx * x + (x - 1) / 2, self.cy * y + (y - 1) / 2)

    def matrix(self) -> Floats:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])


@dataclass(frozen=True)
class Camera:
    """A focal length of 0 means that the matrix was not given."""

    raw: Pinhole
    rectified: Pinhole
    position: float  # along the rig's x axis, in the unit of the calibration
    rotation: tuple[float, ...]
    model: str
    distortion: tuple[float, ...]
    size: Size | None  # of the rectified image
    raw_size: Size | None = None  # where it differs
    fault: str = ""  # why these numbers cannot be the camera's
    states_unit: bool = True
    is_grey: bool = False  # a rig's grey pair, where it has a colour one too
    is_rectified_here: bool = False  # the file held no rectification, so no driver's images have this one

    @classmethod
    def of(
        cls, *, p: Any = (), k: Any = (), r: Any = (), d: Any = (), model: Any = "", width: Any = 0, height: Any = 0
    ) -> "Camera":
        p, k, r = numbers("the projection matrix P", p, 12), numbers("K", k, 9), numbers("R", r, 9)
        raw, rectified = Pinhole(k[0], k[4], k[2], k[5]), Pinhole(p[0], p[5], p[2], p[6])
        size, position = image_size((width, height)), -p[3] / p[0] if p[0] else 0.0
        # A simulator may set K from the field of view and leave P alone.
        is_left_over = _is_for_another_size(rectified, size) or rectified == _GAZEBO_DEFAULT
        if not rectified.fx or (is_left_over and raw.fx and not position):
            rectified = raw
        fault = ""
        if size and rectified.fx and _is_for_another_size(rectified, size):
            fault = (
                f"the calibration's centre ({rectified.cx:g}, {rectified.cy:g}) is that of another image size than "
                f"its own {size[0]}x{size[1]}; in a simulator, set the camera's intrinsics and projection"
            )
        distortion, rotation = numbers("the distortion D", d), r if any(r) else IDENTITY
        return cls(raw, rectified, position, rotation, str(model).strip().lower(), distortion, size, fault=fault)

    @classmethod
    def from_info(cls, info: Any) -> "Camera":
        """The matrices describe the whole sensor; the image is its region of interest, binned."""
        matrices = {name: getattr(info, name if hasattr(info, name) else name.upper()) for name in "pkrd"}
        camera = cls.of(**matrices, model=info.distortion_model, width=info.width, height=info.height)
        x, y, size = 0, 0, camera.size
        if (roi := getattr(info, "roi", None)) and roi.width and roi.height:
            x, y, size = int(roi.x_offset), int(roi.y_offset), (int(roi.width), int(roi.height))
        across, down = (int(getattr(info, name, 0)) or 1 for name in ("binning_x", "binning_y"))
        return replace(
            camera,
            raw=camera.raw.cropped(x, y).scaled(1 / across, 1 / down),
            rectified=camera.rectified.cropped(x, y).scaled(1 / across, 1 / down),
            size=size and (max(size[0] // across, 1), max(size[1] // down, 1)),
        )

    def for_raw_image(self, size: Size) -> "Camera":
        """The same camera, where its raw images have been resized to `size`."""
        x, y = scale_between(self.raw_size or self.size or size, size)
        width, height = self.size or (size[0] / x, size[1] / y)
        return replace(
            self,
            raw=self.raw.scaled(x, y),
            rectified=self.rectified.scaled(x, y),
            size=(max(round(width * x), 1), max(round(height * y), 1)),
            raw_size=size,
        )

    def sees_as(self, other: "Camera") -> bool:
        """Whether its images line up with the other's, but for their size."""
        if self.size and other.size and not same_proportions(self.size, other.size):
            return False
        mine = self.for_raw_image(other.size) if other.size else self
        has_same_lens = np.trim_zeros(list(self.distortion), "b") == np.trim_zeros(list(other.distortion), "b")
        return has_same_lens and np.allclose(mine.rectified, other.rectified, rtol=0, atol=1)


def same_proportions(one: Size, other: Size) -> bool:
    """To within a pixel of the smaller."""
    return abs(one[0] * other[1] - one[1] * other[0]) <= max(*one, *other)


def scale_between(calibrated: Size, size: Size) -> tuple[float, float]:
    if not same_proportions(calibrated, size):
        raise SenseError("the calibration is for {}x{} images, not {}x{}".format(*calibrated, *size))
    return size[0] / calibrated[0], size[1] / calibrated[1]


def image_size(sides: Any) -> Size | None:
    width, height = (int(side) for side in numbers("the image size", sides, 2))
    return (width, height) if min(width, height) > 0 else None


def _is_for_another_size(pinhole: Pinhole, size: Size | None) -> bool:
    """A crop moves the centre too, but hardly by the same share of both sides."""
    if size is None:
        return False
    across, down = pinhole.cx / size[0], pinhole.cy / size[1]
    is_default = pinhole == _GAZEBO_DEFAULT and size != (320, 240)
    return is_default or (abs(across - down) < 0.01 and abs(across - 0.5) > 0.15)


def numbers(name: str, values: Any, count: int = 0) -> tuple[float, ...]:
    """Finite numbers, `count` of them if that is given. None at all stands for zeros, as in CameraInfo."""
    try:
        found = tuple(float(value) for value in values) or (0.0,) * count
    except (TypeError, ValueError) as error:
        raise SenseError(f"{name} must hold numbers: {error!s:.100}") from None
    if count and len(found) != count:
        raise SenseError(f"{name} must hold {count} numbers, not {len(found)}")
    if not all(map(math.isfinite, found)):
        raise SenseError(f"{name} holds a number that is not finite")
    return found
