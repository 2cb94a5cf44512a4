"""A camera's subscriptions, which feed its assembler."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from stereo_msgs.msg import DisparityImage

from sense_ros.camera.assembler import TF_ROLES, Assembler, Shot
from sense_ros.camera.topics import PARTNERS, choose_partners
from sense_ros.camera.transforms import TF_TYPE
from sense_ros.camera.video import VideoDecoder
from sense_ros.errors import SenseError
from sense_ros.nodes.parameters import InputSettings
from sense_ros.nodes.ros_messages import message_class
from sense_ros.nodes.subscriptions import MatchedSubscription, StateSubscription
from sense_ros.nodes.synchronizer import make_pairer
from sense_ros.settings import Settings

_DISCOVERY_SECONDS = 1.0  # by which one camera's publishers may appear apart
_NOTABLE_LOSS = 0.05
_TF_DEPTH = 100  # each publisher latches its own part of the tree


class CameraInput:
    """`topics` has the name of each role that may be used."""

    def __init__(self, node: Node, topics: Mapping[str, str], on_shot: Callable[[Shot], None]) -> None:
        self.assembler, self._on_shot = Assembler(make_pairer), on_shot
        self.subscriptions = {role: _subscription(node, role, name, self._take) for role, name in topics.items()}
        self._trees = {
            role: StateSubscription(node, message_class(TF_TYPE), f"/{role}", partial(self._take, role), _TF_DEPTH)
            for role in (TF_ROLES if find_spec("tf2_msgs") else ())
        }
        self._decoders = {role: VideoDecoder() for role in (*topics, *TF_ROLES)}
        self.last: dict[str, Any] = {}  # by role; of video, the last frame
        self.faults: dict[str, str] = {}  # by role: why the last video packet gave no frame
        self.topics = {role: subscription.topic for role, subscription in self.subscriptions.items()}
        self._heard_at: dict[str, float] = {}
        self._unpaired_since: float | None = None
        self._accompanied_at = time.monotonic()
        self._lacks_partner = False
        self._timeout = 0.0

    def refresh(self, settings: Settings, own: InputSettings, active: bool = True) -> None:
        """Follow the publishers and the parameters. CameraInfo, which may come only once, is heard while inactive."""
        partners = self._partners(settings) if active else []
        if partners != list(self.assembler.pairers):
            self._unpaired_since = None
        alone = self.assembler.expect(partners, own.sync_tolerance)
        self._lacks_partner = not partners and "right" in self.topics and bool(choose_partners(["right"], settings))
        wanted = ["left", *partners, *(["right"] if self._lacks_partner else [])] if active else []
        self._heard_at = {role: self._heard_at.get(role, time.monotonic()) for role in wanted}
        self._timeout = own.silence_timeout
        for role, subscription in self.subscriptions.items():
            if role in wanted or role.endswith("_info"):
                subscription.refresh(own.reliability if role in wanted else "auto")
            else:
                subscription.close()
        for role, subscription in self._trees.items():
            # /tf is busy, so it is heard only until it has given a depth camera's link.
            if role == "tf_static" or ("depth" in wanted and self.assembler.lacks_registration):
                subscription.refresh()
            else:
                subscription.close()
        if alone and active:
            self._on_shot(alone)

    @property
    def roles(self) -> list[str]:
        """Those in use, with the CameraInfo that 3D needs."""
        partners = list(self.assembler.pairers)
        return ["left", *partners, "left_info", *(["right_info"] if partners == ["right"] else [])]

    def warnings(self, needs_3d: bool) -> Iterator[str]:
        now, silent = time.monotonic(), self._silent()
        for role in silent:
            outcome = "; running monocular" if self._lacks_partner and "left" not in silent else ""
            why = self.subscriptions[role].why_silent()
            yield f"nothing on {self.topics[role]} for {now - self._heard_at[role]:.0f} s: {why}{outcome}"
        for role in self._heard_at:
            if (share := self.subscriptions[role].lost_share) >= _NOTABLE_LOSS:
                yield (
                    f"{share:.0%} of the frames on {self.topics[role]} are lost on the way: "
                    "make the driver reliable, or start it with config/fastdds.xml"
                )
        yield from (f"no frame from {self.topics[role]}: {fault}" for role, fault in self.faults.items())
        if self._unpaired_since and now - self._unpaired_since > self._timeout and not silent:
            seen = self.assembler.why_unpaired(self.topics)
            yield f"no stamps pair: {seen}; synchronise the cameras or raise sync_tolerance"
        if self.assembler.calibration_fault:
            yield f"no 3D: {self.assembler.calibration_fault}"
        elif needs_3d and "left" not in silent and (roles := self._missing_infos()):
            yield f"no 3D: no CameraInfo on {' or '.join(self.topics[role] for role in roles)}"

    def values(self) -> dict[str, Any]:
        return {
            "inputs": ", ".join(self.topics[role] for role in ("left", *self.assembler.pairers)),
            "missing": ", ".join(self.topics[role] for role in (*self._silent(), *self._missing_infos())),
            "messages_lost": sum(self.subscriptions[role].lost for role in self.topics if not role.endswith("_info")),
            "messages_unpaired": sum(sum(pairer.unpaired) for pairer in self.assembler.pairers.values()),
        }

    def _silent(self) -> list[str]:
        return [role for role, at in self._heard_at.items() if time.monotonic() - at > self._timeout]

    def _missing_infos(self) -> list[str]:
        infos = (role for role in self.roles if role.endswith("_info") and role in self.topics)
        return [role for role in infos if role not in self.assembler.infos]

    def _partners(self, settings: Settings) -> list[str]:
        published = [role for role in PARTNERS if role in self.topics and self.subscriptions[role].look()]
        if published or not self.subscriptions["left"].look():
            self._accompanied_at = time.monotonic()
        may_come = settings.matcher == "auto" and time.monotonic() - self._accompanied_at < _DISCOVERY_SECONDS
        return choose_partners(published or (self.topics.keys() & {"right"} if may_come else ()), settings)

    def _take(self, role: str, message: Any) -> None:
        if role in self._heard_at:
            self._heard_at[role] = time.monotonic()
        try:
            images = self._decoders[role].images(message)
        except SenseError as error:
            images, self.faults[role] = [], str(error)
        for image in images:
            self.last[role] = image
            self.faults.pop(role, None)
            if shot := self.assembler.add(role, image):
                self._unpaired_since = None
                self._on_shot(shot)
            elif role == "left":
                self._unpaired_since = self._unpaired_since or time.monotonic()


def _subscription(node: Node, role: str, name: str, take: Callable[[str, Any], None]) -> MatchedSubscription:
    if role.endswith("_info"):
        return StateSubscription(node, CameraInfo, name, partial(take, role))
    if role == "disparity":
        return MatchedSubscription(node, DisparityImage, name, partial(take, role))
    transports = ("compressedDepth", "compressed") if role == "depth" else ("compressed", "ffmpeg")
    return MatchedSubscription(node, Image, name, partial(take, role), transports=transports)
