"""A rig's geometry, from CameraInfo messages, from files, or from four numbers."""

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sense_ros.arrays import Floats, Size
from sense_ros.camera.calibration_files import read_cameras
from sense_ros.errors import SenseError

PLAUSIBLE_BASELINE = (0.005, 3.0)  # metres
IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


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
    """One camera, as CameraInfo describes it. A focal length of 0 means that the matrix was not given."""

    raw: Pinhole
    rectified: Pinhole
    position: float  # along the rig's x axis, in the unit of the calibration
    rotation: tuple[float, ...]
    model: str
    distortion: tuple[float, ...]
    size: Size | None

    @classmethod
    def of(
        cls, *, p: Any = (), k: Any = (), r: Any = (), d: Any = (), model: Any = "", width: Any = 0, height: Any = 0
    ) -> "Camera":
        p, k, r = _numbers("the projection matrix P", p, 12), _numbers("K", k, 9), _numbers("R", r, 9)
        raw, rectified = Pinhole(k[0], k[4], k[2], k[5]), Pinhole(p[0], p[5], p[2], p[6])
        width, height = (int(side) for side in _numbers("the image size", (width, height), 2))
        return cls(
            raw=raw,
            rectified=rectified if rectified.fx else raw,
            position=-p[3] / p[0] if p[0] else 0.0,
            rotation=r if any(r) else IDENTITY,
            model=str(model).strip().lower(),
            distortion=_numbers("the distortion D", d),
            size=(width, height) if min(width, height) > 0 else None,
        )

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


@dataclass(frozen=True)
class Calibration:
    """The rectified left camera, in pixels, and the baseline, in metres. Equal calibrations compare and hash equal."""

    fx: float  # 0 for an uncalibrated camera
    cx: float
    cy: float
    baseline: float = 0.0  # 0 where unknown
    fy: float = 0.0  # 0 takes fx
    cx_offset: float = 0.0  # the left cx less the right one: the disparity of a point at infinity
    size: Size | None = None  # of the images that these numbers describe
    cameras: tuple[Camera, ...] = field(default=(), repr=False)  # as given, for rectification

    def __post_init__(self) -> None:
        for name in ("fx", "cx", "cy", "baseline", "fy", "cx_offset"):
            object.__setattr__(self, name, _numbers(f"the calibration's {name}", [getattr(self, name)], 1)[0])
        if min(self.fx, self.fy) < 0:
            raise SenseError(f"the calibration's focal length is negative ({min(self.fx, self.fy):g})")
        object.__setattr__(self, "fy", self.fy or self.fx)
        object.__setattr__(self, "baseline", abs(self.baseline))
        if self.size is not None:
            width, height = _numbers("the calibration's size", self.size, 2)
            if min(width, height) < 1:
                raise SenseError(f"the calibration's size is {width:g}x{height:g}")
            object.__setattr__(self, "size", (int(width), int(height)))

    @classmethod
    def from_camera_info(cls, left_info: Any, right_info: Any = None) -> "Calibration":
        """Takes the messages of rclpy, rospy or rosbags."""
        return cls.from_cameras(*(Camera.from_info(info) for info in (left_info, right_info) if info is not None))

    @classmethod
    def from_files(cls, left: str | os.PathLike[str], right: str | os.PathLike[str] | None = None) -> "Calibration":
        """Takes one ROS or OpenCV YAML file a camera, or OpenCV's or KITTI's description of a whole rig."""
        paths = [Path(path).expanduser() for path in (left, right) if path]
        described = read_cameras(paths)
        try:
            return cls.from_cameras(*(Camera.of(**fields) for fields in described))
        except SenseError as error:
            raise SenseError(f"{' and '.join(map(str, paths))}: {error}") from None

    @classmethod
    def from_cameras(cls, left: Camera, right: Camera | None = None) -> "Calibration":
        fx, fy, cx, cy = left.rectified
        alone = cls(fx, cx, cy, fy=fy, size=left.size, cameras=(left, right) if right else (left,))
        if right is None or _mismatch(left, right):
            return alone
        return replace(alone, baseline=right.position - left.position, cx_offset=cx - right.rectified.cx)

    @property
    def baseline_fault(self) -> str:
        """Why the baseline cannot be trusted; empty where it can."""
        least, most = PLAUSIBLE_BASELINE
        if least <= self.baseline <= most:
            return ""
        if self.baseline > most:
            return f"the baseline of {self.baseline:g} m is implausible: is it, or Tx, in millimetres?"
        if self.baseline:
            return f"the baseline of {self.baseline:g} m is implausible: Tx must be fx times the baseline in metres"
        if len(self.cameras) == 1:
            return "the baseline is unknown without the right camera's calibration"
        if self.cameras:
            return _mismatch(*self.cameras) or "the baseline is zero: both projection matrices have the same Tx"
        return "the baseline is zero"

    def for_image(self, width: int, height: int) -> "Calibration":
        """The calibration of a resized image. Raises SenseError where it cannot describe this image."""
        if not self.fx:
            raise SenseError("the left camera is uncalibrated (its focal length is 0)")
        if self.size is None:
            # The principal point is the only clue to the size: it lies near the middle.
            if abs(self.cx / width + self.cy / height - 1) > 0.2:
                raise SenseError(
                    f"the calibration gives no image size, and its centre ({self.cx:g}, {self.cy:g}) "
                    f"does not suit a {width}x{height} image"
                )
            return self
        x, y = width / self.size[0], height / self.size[1]
        if abs(x - y) > 1 / min(self.size):
            raise SenseError(f"the calibration is for {self.size[0]}x{self.size[1]} images, not {width}x{height}")
        fx, fy, cx, cy = Pinhole(self.fx, self.fy, self.cx, self.cy).scaled(x, y)
        return replace(self, fx=fx, fy=fy, cx=cx, cy=cy, cx_offset=self.cx_offset * x, size=(width, height))


def _mismatch(left: Camera, right: Camera) -> str:
    """Why two cameras are not one rectified rig; empty where they are."""
    if not right.rectified.fx:
        return "the right camera is uncalibrated (its focal length is 0)"
    if left.size and right.size and left.size != right.size:
        return "the cameras are calibrated at different sizes, {}x{} and {}x{}".format(*left.size, *right.size)
    if not math.isclose(left.rectified.fx, right.rectified.fx, rel_tol=0.01):
        return (
            f"the cameras' rectified focal lengths differ ({left.rectified.fx:g} and {right.rectified.fx:g}), "
            "so they were not calibrated as a pair"
        )
    return ""


def _numbers(name: str, values: Any, count: int = 0) -> tuple[float, ...]:
    """Finite numbers, `count` of them if that is given. None at all stands for zeros, as in CameraInfo."""
    try:
        numbers = tuple(float(value) for value in values) or (0.0,) * count
    except (TypeError, ValueError) as error:
        raise SenseError(f"{name} must hold numbers: {error!s:.100}") from None
    if count and len(numbers) != count:
        raise SenseError(f"{name} must hold {count} numbers, not {len(numbers)}")
    if not all(map(math.isfinite, numbers)):
        raise SenseError(f"{name} holds a number that is not finite")
    return numbers
