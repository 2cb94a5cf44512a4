"""A rig's geometry, from CameraInfo messages, from files, or from four numbers."""

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sense_ros.arrays import Rgb, Size
from sense_ros.camera.calibration_files import read_rigs
from sense_ros.camera.optics import Camera, Pinhole, numbers, scale_between
from sense_ros.errors import SenseError, naming

PLAUSIBLE_BASELINE = (0.005, 3.0)  # metres
# Narrower, so that centimetres or chessboard squares do not pass for metres.
UNITLESS_BASELINE = (0.02, 1.5)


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
    other_modes: tuple["Calibration", ...] = field(default=(), repr=False)  # the file's other resolutions or cameras

    def __post_init__(self) -> None:
        for name in ("fx", "cx", "cy", "baseline", "fy", "cx_offset"):
            object.__setattr__(self, name, numbers(f"the calibration's {name}", [getattr(self, name)], 1)[0])
        if min(self.fx, self.fy) < 0:
            raise SenseError(f"the calibration's focal length is negative ({min(self.fx, self.fy):g})")
        object.__setattr__(self, "fy", self.fy or self.fx)
        object.__setattr__(self, "baseline", abs(self.baseline))
        if self.size is not None:
            width, height = numbers("the calibration's size", self.size, 2)
            if min(width, height) < 1:
                raise SenseError(f"the calibration's size is {width:g}x{height:g}")
            object.__setattr__(self, "size", (int(width), int(height)))

    @classmethod
    def from_camera_info(cls, left_info: Any, right_info: Any = None) -> "Calibration":
        """Takes the messages of rclpy, rospy or rosbags."""
        return cls.from_cameras(*(Camera.from_info(info) for info in (left_info, right_info) if info is not None))

    @classmethod
    def from_files(cls, left: str | os.PathLike[str], right: str | os.PathLike[str] | None = None) -> "Calibration":
        """Takes a rig's file, or one for each camera. docs/formats.md lists the kinds."""
        paths = [Path(path).expanduser() for path in (left, right) if path]
        rigs = read_rigs(paths)
        with naming(" and ".join(map(str, paths))):
            first, *others = (cls.from_cameras(*cameras) for cameras in rigs)
        return replace(first, other_modes=tuple(others))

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
        is_unitless = any(not camera.states_unit for camera in self.cameras)
        least, most = UNITLESS_BASELINE if is_unitless else PLAUSIBLE_BASELINE
        if least <= self.baseline <= most:
            return ""
        if is_unitless and self.baseline:
            return f"the calibration states no unit, and its baseline of {self.baseline:g} is unlikely to be metres"
        if self.baseline > most:
            return f"the baseline of {self.baseline:g} m is implausible: is it, or Tx, in millimetres?"
        if self.baseline:
            return f"the baseline of {self.baseline:g} m is implausible: Tx must be fx times the baseline in metres"
        if len(self.cameras) == 1:
            return "the baseline is unknown without the right camera's calibration"
        if self.cameras:
            return _mismatch(*self.cameras) or "the baseline is zero: both projection matrices have the same Tx"
        return "the baseline is zero"

    def mode_for(self, image: Rgb) -> "Calibration":
        """Of several in one file, the one for this image: by its size, then by whether it is grey."""
        if not self.other_modes:
            return self
        size, sample = image.shape[1::-1], image[::16, ::16]
        is_grey, modes = bool((sample == sample[..., :1]).all()), (self, *self.other_modes)
        if len(sizes := {mode.size for mode in modes if mode.size}) > 1 and size not in sizes:
            # A camera's modes are crops of its sensor, so none can be scaled to serve.
            listed = ", ".join("{}x{}".format(*one) for one in sorted(sizes))
            fault = f"the calibration is for images of {listed}, not {size[0]}x{size[1]}"
            return Calibration.from_cameras(*(replace(camera, fault=fault) for camera in self.cameras))
        return max(modes, key=lambda mode: (mode.size == size, mode.cameras[0].is_grey == is_grey))

    def for_image(self, width: int, height: int) -> "Calibration":
        """The calibration of a resized image. Raises SenseError where it cannot describe this image."""
        if not self.fx:
            raise SenseError("the left camera is uncalibrated (its focal length is 0)")
        if fault := next((camera.fault for camera in self.cameras[:1]), ""):
            raise SenseError(fault)
        if self.size is None:
            # The principal point is the only clue to the size: it lies near the middle.
            if abs(self.cx / width + self.cy / height - 1) > 0.2:
                raise SenseError(
                    f"the calibration gives no image size, and its centre ({self.cx:g}, {self.cy:g}) "
                    f"does not suit a {width}x{height} image"
                )
            return self
        x, y = scale_between(self.size, (width, height))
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
    return right.fault
