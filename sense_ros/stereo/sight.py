"""A frame on its rig. The network and each result of the frame share it, so its views are matched once at most."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from sense_ros.arrays import Rgb
from sense_ros.camera.frame import Frame
from sense_ros.errors import SenseError
from sense_ros.lazy import lazy
from sense_ros.stereo.freezing import FreezeWatch
from sense_ros.stereo.registration import depth_on_left
from sense_ros.stereo.rig import Match, Rig


class Sight:
    def __init__(self, frame: Frame, rig: Rig, watch: FreezeWatch | None = None) -> None:
        self.frame, self._rig = frame, rig
        self._calibration = frame.calibration and frame.calibration.mode_for(frame.left)
        self.left, self.right = rig.prepare(frame.left, frame.right, self._calibration)
        self._fault = watch.fault(frame.left, frame.right) if watch and frame.right is not None else ""

    @lazy
    def uploaded(self) -> tuple[Tensor, Tensor | None]:
        return self._upload(self.left), None if self.right is None else self._upload(self.right)

    @lazy
    def match(self) -> Match:
        depth, warnings = None, self.frame.warnings
        if self.frame.depth is not None:
            size = self.left.shape[1], self.left.shape[0]
            try:
                depth = depth_on_left(self.frame, self._calibration, size, self._rig.settings.rectify)
            except SenseError as error:
                warnings += (f"no 3D output: {error}",)
        with torch.inference_mode():
            found = self._rig.match(*self.uploaded, self.frame.disparity, depth, self._calibration, self._fault)
        return replace(found, warnings=warnings + found.warnings) if warnings else found

    def _upload(self, image: Rgb) -> Tensor:
        # Pinned memory lets the copy to a GPU run while the host goes on.
        staged = torch.empty(image.shape, dtype=torch.uint8, pin_memory=self._rig.device.type == "cuda")
        np.copyto(staged.numpy(), image)
        return staged.to(self._rig.device, non_blocking=True)
