"""Where a camera's views lie, by TF and CameraInfo."""

from typing import Any

import numpy as np

from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import DepthCamera
from sense_ros.camera.optics import Camera
from sense_ros.camera.transforms import Transforms, frame_of
from sense_ros.errors import SenseError


def baseline_in_tf(transforms: Transforms, calibration: Calibration, left_frame: str, right_frame: str) -> float:
    """Simulators and the RealSense SDK leave Tx at 0. Only like cameras that are parallel and level count."""
    cameras = calibration.cameras
    if len(cameras) < 2 or cameras[0].rectified != cameras[1].rectified or any(one.position for one in cameras):
        return 0.0
    pose = transforms.pose(transforms.optical(right_frame), left_frame)
    if pose is None or not np.allclose(pose[:3, :3], np.eye(3), atol=1e-3):
        return 0.0
    return float(pose[0, 3]) if np.abs(pose[1:3, 3]).max() < 0.01 * abs(pose[0, 3]) else 0.0


def depth_camera(
    transforms: Transforms, calibration: Calibration | None, left_frame: str, frame: str, info: Any
) -> DepthCamera | None:
    """That of depth in `frame`, or None where it is aligned with the left image already."""
    pose = transforms.pose(transforms.optical(frame), left_frame) if frame and left_frame else np.eye(4)
    unaligned = f"the depth is in the frame {frame!r:.80}, not the image's {left_frame!r:.80}, and registering it"
    if pose is None:
        raise SenseError(f"{unaligned} needs a transform between them, which TF lacks")
    if info is not None and frame and frame_of(info) not in ("", frame):
        info = None  # one that lies beside the depth may be another image's
    camera = None if info is None else Camera.from_info(info)
    if not np.allclose(pose, np.eye(4), atol=1e-4):
        if camera is None:
            raise SenseError(f"{unaligned} needs the depth's own CameraInfo, which has not come")
    elif not (camera and camera.rectified.fx and calibration) or camera.sees_as(calibration.cameras[0]):
        return None
    return DepthCamera(camera, pose)
