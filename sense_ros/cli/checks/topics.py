"""A camera's topics: QoS, encodings, stamps and calibration."""

from collections.abc import Iterator
from typing import Any

from sense_ros.camera.assembler import Shot
from sense_ros.camera.images import decode_depth, decode_disparity, decode_image
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.camera.topics import PARTNERS, Topics
from sense_ros.cli.checks import Finding
from sense_ros.errors import SenseError
from sense_ros.nodes.camera_input import CameraInput
from sense_ros.nodes.survey import survey
from sense_ros.settings import Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

_DEFAULT_SEGMENT_BYTES = 512 * 1024  # Fast DDS's shared memory
_DECODERS: dict[str, Any] = {"depth": decode_depth, "disparity": decode_disparity}
_RIG_FIX = "check the left and right names; for raw images set rectify; else recalibrate, or set baseline"


def check_topics(given: Topics, seconds: float, settings: Settings) -> Iterator[Finding]:
    camera, shot = survey(given, seconds, settings)
    absent = [role for role in PARTNERS if role in camera.topics and not camera.subscriptions[role].publishers]
    roles = [role for role in dict.fromkeys([*camera.roles, *absent]) if role in camera.topics]
    findings = [finding for role in roles for finding in _check_topic(role, camera)]
    yield from findings
    if any(finding.level == "error" for finding in findings):
        return
    if shot is None:
        seen = camera.assembler.why_unpaired(camera.topics)
        yield Finding("error", f"no stamps pair: {seen}", "synchronise the cameras, or raise sync_tolerance")
        return
    yield Finding("ok", f"the node would read {camera.values()['inputs']}")
    for pairer in camera.assembler.pairers.values():
        yield Finding("ok", f"{pairer.paired} pairs from {pairer.received[0]} left images")
    if camera.assembler.calibration_fault:
        yield Finding("error", camera.assembler.calibration_fault, _RIG_FIX)
    yield from _check_rig(shot, settings)


def _check_topic(role: str, camera: CameraInput) -> Iterator[Finding]:
    heard, is_info = camera.subscriptions[role], role.endswith("_info")
    if heard.last is None:
        fix = "start the camera, and compare ROS_DOMAIN_ID and the name with `ros2 topic list`"
        text = f"nothing on {heard.topic}{', so no 3D' if is_info else ''}: {heard.why_silent()}"
        yield Finding("warning" if is_info else "error", text, fix)
    if heard.last is None or is_info:
        return
    if role not in camera.last:
        why = camera.faults.get(role, "no key frame came")
        yield Finding("error", f"{heard.topic}: {why}", "listen for more --seconds, or have key frames sent more often")
        return
    try:
        height, width = _DECODERS.get(role, decode_image)(camera.last[role]).shape[:2]
    except SenseError as error:
        yield Finding("error", f"{heard.topic}: {error}", "choose another encoding in the driver")
        return
    image = getattr(heard.last, "image", heard.last)
    encoding, qos = getattr(image, "encoding", None) or image.format, "best-effort" if heard.lossy else "reliable"
    yield Finding("ok", f"{heard.topic}: {heard.count} images of {width}x{height} {encoding}, {qos}")
    fix = "make the driver reliable, or start it with FASTRTPS_DEFAULT_PROFILES_FILE set to config/fastdds.xml"
    if heard.lossy and len(image.data) > _DEFAULT_SEGMENT_BYTES:
        yield Finding("warning", f"{heard.topic} is best-effort, which loses frames this large", fix)
    if heard.lost:
        yield Finding("warning", f"{heard.topic} lost {heard.lost} frames on the way", fix)
    if not stamp_of(heard.last):
        yield Finding("warning", f"{heard.topic} has no stamps", "have the driver fill header.stamp")
    elif (offset := abs(heard.last_at - stamp_of(heard.last)) / SECOND) > 1:
        fix = "for a bag or a simulator set use_sim_time; otherwise synchronise the machines' clocks"
        yield Finding("warning", f"{heard.topic} is stamped {offset:,.1f} s off this clock", fix)


def _check_rig(shot: Shot, settings: Settings) -> Iterator[Finding]:
    try:
        match = Sight(shot.decode(), Rig(settings, "cpu")).match
    except SenseError as error:
        yield Finding("error", str(error), _RIG_FIX)
        return
    yield from (Finding("error", warning, _RIG_FIX) for warning in match.warnings)
    if match.geometry.points is not None:
        baseline = f", baseline {match.geometry.baseline:.3f} m" if match.geometry.baseline else ""
        yield Finding("ok", f"3D works: focal length {match.geometry.focal:.1f} px{baseline}")
