"""A camera's messages, put together into frames. The node, replay and doctor all feed this one."""

import math
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from sense_ros.camera.bit_depth import BitDepth
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import DepthCamera, Frame
from sense_ros.camera.images import decode_depth, decode_disparity, decode_images, deep_pixels, is_compressed
from sense_ros.camera.pairing import LEFT, RIGHT, Pairer
from sense_ros.camera.placing import baseline_in_tf, depth_camera
from sense_ros.camera.transforms import Transforms, frame_of
from sense_ros.errors import SenseError

TF_ROLES = ("tf", "tf_static")
_COMPRESSED_STRIDE = 5  # unpacking every frame to learn its bits would hold up the pairing


@dataclass(frozen=True, eq=False)
class Shot:
    """The messages of one moment, not yet decoded."""

    left: Any
    right: Any = None
    disparity: Any = None
    depth: Any = None
    calibration: Calibration | None = None
    index: int = 0  # among the left images
    bits: int = 8  # that the camera is known to fill
    depth_camera: DepthCamera | None = None
    optical_frame: str = ""  # where the left image names the camera's body frame instead
    warnings: tuple[str, ...] = ()

    @property
    def header(self) -> Any:
        header = self.left.header
        return SimpleNamespace(stamp=header.stamp, frame_id=self.optical_frame) if self.optical_frame else header

    @property
    def views(self) -> list[Any]:
        return [view for view in (self.left, self.right) if view is not None]

    def decode(self) -> Frame:
        left, *right = decode_images(*self.views, least_bits=self.bits)
        depth = None if self.depth is None else decode_depth(self.depth)
        disparity = None if self.disparity is None else decode_disparity(self.disparity)
        calibration = self.calibration
        if disparity is not None and calibration and calibration.fx:
            scale = disparity.shape[1] / (calibration.size[0] if calibration.size else left.shape[1])
            # The message has the cx offset taken off; a frame holds the plain shift between the views.
            disparity += calibration.cx_offset * scale
            # It promises depth = f * t / d, which gives the baseline where the right CameraInfo does not.
            if not calibration.baseline and 0 < (product := self.disparity.f * self.disparity.t) < math.inf:
                calibration = replace(calibration, baseline=product / (calibration.fx * scale))
        return Frame(left, right[0] if right else None, disparity, depth, calibration, self.depth_camera, self.warnings)


class Assembler:
    """Pairs the left image with each of its partners in turn, and keeps the calibration and the bit depth."""

    def __init__(self, make_pairer: Callable[[float], Pairer] = Pairer) -> None:
        self.pairers: dict[str, Pairer] = {}  # by partner
        self.infos: dict[str, Any] = {}
        self.calibration: Calibration | None = None
        self.calibration_fault = ""
        self.lefts = 0
        self.transforms = Transforms()
        self.lacks_registration = False  # the last depth could not be placed
        self._make_pairer = make_pairer
        self._waiting: Shot | None = None
        self._depth, self._shots = BitDepth(), 0

    def expect(self, partners: Collection[str], tolerance: float) -> Shot | None:
        """Returns the last left image, if it was waiting for a partner and now needs none."""
        if list(partners) != list(self.pairers):
            self.pairers = {role: self._make_pairer(tolerance) for role in partners}
        for pairer in self.pairers.values():
            pairer.tolerance = tolerance
        return self._advance(self._waiting, []) if self._waiting and not partners else None

    def add(self, role: str, message: Any) -> Shot | None:
        """Returns the shot that the message completes, if any."""
        partners = list(self.pairers)
        if role == "left":
            self._waiting, self.lefts = Shot(message, index=self.lefts), self.lefts + 1
            return self._advance(self._waiting, partners)
        if role.endswith("_info"):
            self._calibrate(role, message)
        elif role in TF_ROLES:
            self.transforms.add(message)
        elif role in partners and (pair := self.pairers[role].add(RIGHT, message)):
            return self._advance(replace(pair[LEFT], **{role: pair[RIGHT]}), partners[partners.index(role) + 1 :])
        return None

    def why_unpaired(self, topics: Mapping[str, str]) -> str:
        role = min(self.pairers, key=lambda role: self.pairers[role].paired)
        return self.pairers[role].explain(topics["left"], topics[role])

    def _advance(self, shot: Shot, partners: list[str]) -> Shot | None:
        for role in partners:
            if not (pair := self.pairers[role].add(LEFT, shot)):
                return None
            shot = replace(pair[LEFT], **{role: pair[RIGHT]})
        self._waiting = None
        self._learn_bits(shot)
        return self._placed(replace(shot, calibration=self.calibration, bits=self._depth.bits))

    def _placed(self, shot: Shot) -> Shot:
        """With what TF and the depth's CameraInfo say about where its views lie."""
        named = frame_of(shot.left)
        frame = self.transforms.optical(named)
        if frame != named:
            shot = replace(shot, optical_frame=frame)
        elif shot.calibration and self.transforms.faces_up(frame):
            doubt = f"the images' frame {frame!r:.80} has z up in TF, but 3D output needs an optical frame, z forward"
            shot = replace(shot, warnings=(doubt,))
        if shot.right is not None and (rig := shot.calibration):
            baseline = rig.baseline or baseline_in_tf(self.transforms, rig, frame, frame_of(shot.right))
            shot = replace(shot, calibration=replace(rig, baseline=baseline))
        if shot.depth is not None:
            try:
                own = depth_camera(
                    self.transforms, self.calibration, frame, frame_of(shot.depth), self.infos.get("depth_info")
                )
                shot, self.lacks_registration = replace(shot, depth_camera=own), False
            except SenseError as error:
                shot = replace(shot, depth=None, warnings=(*shot.warnings, f"no 3D output: {error}"))
                self.lacks_registration = True
        return shot

    def _learn_bits(self, shot: Shot) -> None:
        """Here and not when a shot is decoded, since the node decodes only some and replay all."""
        is_due, self._shots = self._shots % _COMPRESSED_STRIDE == 0, self._shots + 1
        if is_due or not any(map(is_compressed, shot.views)):
            with suppress(SenseError):  # decoding will report it
                if views := [pixels for pixels in map(deep_pixels, shot.views) if pixels is not None]:
                    self._depth.see(views)

    def _calibrate(self, role: str, message: Any) -> None:
        self.infos[role] = message
        if "left_info" in self.infos and role != "depth_info":
            try:
                self.calibration = Calibration.from_camera_info(self.infos["left_info"], self.infos.get("right_info"))
                self.calibration_fault = ""
            except SenseError as error:
                self.calibration, self.calibration_fault = None, f"bad CameraInfo: {error}"
