"""The latest link of each TF frame to its parent, without ROS."""

from typing import Any

import cv2
import numpy as np

from sense_ros.arrays import Floats

TF_TYPE = "tf2_msgs/msg/TFMessage"
MOST_FRAMES = 10_000
_LONGEST_CHAIN = 100  # a faulty tree may hold a loop
# The optical frame (x right, y down, z forward) in the body frame (x forward, y left, z up).
_OPTICAL_IN_BODY = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def frame_of(message: Any) -> str:
    """ROS 1 may begin a frame with a slash, which means nothing."""
    return str(message.header.frame_id).strip().lstrip("/")


def pose_of(transform: Any) -> Floats:
    """A geometry_msgs/Transform as a 4×4 matrix."""
    turn, shift, pose = transform.rotation, transform.translation, np.eye(4)
    sine = np.linalg.norm(axis := np.array([turn.x, turn.y, turn.z], float))
    pose[:3, :3] = cv2.Rodrigues(axis * 2 * np.arctan2(sine, turn.w) / (sine or 1))[0]
    pose[:3, 3] = shift.x, shift.y, shift.z
    return pose


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, Any] = {}  # by child

    def add(self, message: Any) -> None:
        """Takes a TFMessage."""
        for link in message.transforms:
            if (child := link.child_frame_id.strip().lstrip("/")) in self._links or len(self._links) < MOST_FRAMES:
                self._links[child] = link

    def pose(self, frame: str, within: str) -> Floats | None:
        """It takes points of `frame` into the frame `within`. None where TF does not join them."""
        mine, theirs = self._ancestors(frame), self._ancestors(within)
        shared = next((name for name in mine if name in theirs), None)
        return None if shared is None else np.linalg.inv(theirs[shared]) @ mine[shared]

    def optical(self, frame: str) -> str:
        """The frame itself, unless it is a camera's body frame and TF has the optical one under it."""
        for child, link in self._links.items():
            if frame_of(link) == frame and np.allclose(pose_of(link.transform), _OPTICAL_IN_BODY, atol=0.01):
                return child
        return frame

    def faces_up(self, frame: str) -> bool:
        """Whether its z is that of the tree's root, which no optical frame's is unless the camera looks at the sky."""
        root, pose = list(self._ancestors(frame).items())[-1]
        return root != frame and "optical" not in (root + frame).lower() and bool(pose[2, 2] > 0.7)

    def _ancestors(self, frame: str) -> dict[str, Floats]:
        """The frame's pose in itself and in each frame above it."""
        poses = {frame: (pose := np.eye(4))}
        while (link := self._links.get(frame)) and frame_of(link) not in poses and len(poses) < _LONGEST_CHAIN:
            frame, pose = frame_of(link), pose_of(link.transform) @ pose
            if not np.isfinite(pose).all():
                break
            poses[frame] = pose
        return poses
