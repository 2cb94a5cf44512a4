"""From the cameras' images to disparity and geometry."""

from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.arrays import Floats, Rgb, Shape
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.lenses import undistorted
from sense_ros.errors import SenseError
from sense_ros.settings import RigSettings
from sense_ros.stereo.geometry import Geometry
from sense_ros.stereo.matchers.base import Matcher
from sense_ros.stereo.matchers.census import Census
from sense_ros.stereo.matchers.network import OnnxMatcher
from sense_ros.stereo.matchers.sgbm import Sgbm
from sense_ros.stereo.measuring import Measurement, measure
from sense_ros.stereo.pair_check import pair_fault
from sense_ros.stereo.rectification import rectify
from sense_ros.stereo.resizing import resize_disparity, resize_map

MATCHERS: dict[str, type[Matcher]] = {"sgbm": Sgbm, "census": Census, "onnx": OnnxMatcher}
# The rig that turns depth into a guide where the real one is unknown: 70° wide, like most depth cameras.
NOMINAL_FOCAL = 0.7  # image widths
NOMINAL_BASELINE = 0.1  # metres


@dataclass(frozen=True)
class Match:
    """The tensors are H×W float32 on the rig's device, NaN where unknown."""

    disparity: Tensor | None = None  # the left column less the right one, where that was measured
    # For the masks alone: the disparity with its gaps guessed, or a nominal rig's where there is depth but no baseline.
    guide: Tensor | None = None
    geometry: Geometry = field(default_factory=Geometry)
    warnings: tuple[str, ...] = ()
    right_usable: bool = False  # there is a right view, and it is not seen to be swapped or unrectified


class Rig:
    """Keeps nothing from one frame to the next, so any thread may call it."""

    def __init__(self, settings: RigSettings, device: torch.device | str) -> None:
        self.settings = settings
        self.device = torch.device(device)
        self.matcher = _matcher(settings, self.device)

    def prepare(
        self, left: Rgb, right: Rgb | None = None, calibration: Calibration | None = None
    ) -> tuple[Rgb, Rgb | None]:
        """The images to segment and match: rectified, if the settings ask for that."""
        if not self.settings.rectify:
            return left, right
        if calibration is None or not calibration.cameras:
            raise SenseError("rectify needs the cameras' calibration, from CameraInfo or from files")
        if right is not None and len(calibration.cameras) < 2:
            raise SenseError("rectify needs the right camera's calibration too")
        cameras = calibration.cameras
        if cameras[0].fault or not cameras[0].raw_size:
            calibration.for_image(left.shape[1], left.shape[0])
        return rectify(left, cameras[0]), None if right is None else rectify(right, cameras[1])

    @torch.no_grad()
    def match(
        self,
        left: Tensor,
        right: Tensor | None = None,
        disparity: Floats | None = None,
        depth: Floats | None = None,
        calibration: Calibration | None = None,
        fault: str = "",
    ) -> Match:
        """`depth` in metres, or else `disparity` in its own pixels, replaces the matcher. `fault` is the pair's."""
        shape = (left.shape[0], left.shape[1])
        calibration, warnings = self._fitted(calibration, shape, needs_baseline=depth is None)
        outside = disparity is not None or depth is not None
        found = guide = None
        warning = ""
        if right is not None and not fault:
            found, guide, fault, warning = self._match_pair(left, right, calibration, None if outside else self.matcher)
        usable, faults = right is not None and not fault, tuple(filter(None, (fault, warning)))
        if not outside and self.settings.matcher in ("disparity", "depth"):
            faults += (f"the matcher is {self.settings.matcher}, but no {self.settings.matcher} came with the image",)

        if depth is not None:
            metres = resize_map(self._upload(depth, 0), shape)
            geometry = Geometry(calibration, depth=metres)
            focal = geometry.focal or NOMINAL_FOCAL * shape[1]
            guide = focal * (geometry.baseline or NOMINAL_BASELINE) / metres
            if calibration and calibration.baseline:
                found = guide = guide + calibration.cx_offset
            return Match(found, guide, geometry, faults + warnings, usable)
        if disparity is not None:
            found = guide = resize_disparity(self._outside(disparity, shape, calibration), shape)
        if found is None:
            return Match(geometry=Geometry(calibration), warnings=faults, right_usable=usable)
        return Match(found, guide, Geometry(calibration, found), faults + warnings, usable)

    def _fitted(
        self, calibration: Calibration | None, shape: Shape, needs_baseline: bool
    ) -> tuple[Calibration | None, tuple[str, ...]]:
        """The calibration of this image, with a baseline only if it can be trusted, and what to tell the user."""
        if calibration is None:
            return None, ()
        if not self.settings.rectify and any(camera.is_rectified_here for camera in calibration.cameras):
            if needs_baseline:
                return None, ("no 3D output: the calibration describes raw images, so set rectify",)
            calibration = Calibration.from_cameras(undistorted(calibration.cameras[0]))
        try:
            fitted = calibration.for_image(shape[1], shape[0])
        except SenseError as error:
            return None, (f"no 3D output: {error}",)
        warnings: tuple[str, ...] = ()
        if calibration.size and fitted.size != calibration.size:
            warnings = (
                "the calibration is for {}x{} images and was scaled to {}x{}; ".format(*calibration.size, *shape[::-1])
                + "distances are wrong if the images are cropped rather than resized",
            )
        if self.settings.baseline or not fitted.baseline_fault:
            return replace(fitted, baseline=self.settings.baseline or fitted.baseline), warnings
        if needs_baseline:
            warnings += (f"no 3D output: {fitted.baseline_fault} (the baseline setting overrides it)",)
        return replace(fitted, baseline=0.0), warnings

    def _match_pair(
        self, left: Tensor, right: Tensor, calibration: Calibration | None, matcher: Matcher | None
    ) -> Measurement:
        # Where the two cx differ, infinity is not at disparity 0, but the check and the matchers take it to be.
        width = left.shape[1]
        offset = round(np.clip(calibration.cx_offset, 1 - width, width - 1)) if calibration else 0
        if offset:
            columns = torch.arange(offset, width, device=left.device)
            left, right = left[:, columns.clamp(min=0)], right[:, (columns - offset).clamp_(max=width - 1)]
        if not matcher:
            return Measurement(None, None, pair_fault(left, right, self.settings.max_disparity / width))
        found = measure(left, right, matcher, calibration.fx * calibration.baseline if calibration else 0)
        if not offset or found.measured is None or found.guessed is None:
            return found
        measured, guessed = functional.pad(torch.stack([found.measured, found.guessed]), (offset, 0), value=torch.nan)
        return found._replace(measured=measured + offset, guessed=guessed + offset)

    def _outside(self, disparity: Floats, shape: Shape, calibration: Calibration | None) -> Tensor:
        """Where the right cx is the larger, far points have a negative disparity. A plain 0 or -1 marks none."""
        at_infinity = calibration.cx_offset * disparity.shape[1] / shape[1] if calibration else 0
        uploaded = self._upload(disparity, min(at_infinity + 1e-3, 0))
        return uploaded.masked_fill((uploaded == 0) | (uploaded == -1), torch.nan)

    def _upload(self, values: Floats, least: float) -> Tensor:
        uploaded = torch.from_numpy(values.astype(np.float32, order="C")).to(self.device)
        return uploaded.where((uploaded > least) & (uploaded < torch.inf), torch.nan)


def _matcher(settings: RigSettings, device: torch.device) -> Matcher | None:
    automatic = "census" if device.type == "cuda" else "sgbm"
    kind = MATCHERS.get(automatic if settings.matcher == "auto" else settings.matcher)
    return kind(settings, device) if kind else None
