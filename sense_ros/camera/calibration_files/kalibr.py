"""Kalibr's camchain.yaml, and the sensor.yaml that EuRoC gives each camera. Both are in metres."""

import numpy as np

from sense_ros.arrays import Floats
from sense_ros.camera.calibration_files.documents import Document, Rig, entries, keyed
from sense_ros.camera.lenses import rectified_pair, undistorted
from sense_ros.camera.optics import Camera, image_size, numbers
from sense_ros.errors import SenseError
from sense_ros.files import plain

# How many parameters of its own each projection puts before fu, fv, pu and pv.
_OWN_PARAMETERS = {"pinhole": 0, "omni": 1, "eucm": 2, "ds": 2}


def read(documents: list[Document]) -> list[Rig]:
    chains = [[keyed(one.get(name)) for name in ("cam0", "cam1")] if "cam0" in one else [one] for one in documents]
    described = [fields for chain in chains for fields in chain if "intrinsics" in fields]
    if len(described) < 2:
        return [(undistorted(_camera(fields)),) for fields in described]
    first, second = described[:2]
    if "tcncnm1" in second:
        pose = _pose(second, "T_cn_cnm1")
    else:
        pose = np.linalg.pinv(_pose(second, "T_BS")) @ _pose(first, "T_BS")
    return [rectified_pair(_camera(first), _camera(second), pose[:3, :3], pose[:3, 3])]


def _pose(fields: Document, name: str) -> Floats:
    if not (values := entries(fields, plain(name))):
        raise SenseError("the pose between the cameras, T_cn_cnm1 or T_BS, is missing")
    return np.reshape(numbers(name, values, 16), (4, 4))


def _camera(fields: Document) -> Camera:
    projection, lens = plain(fields.get("cameramodel", "pinhole")), plain(fields.get("distortionmodel", ""))
    if projection not in _OWN_PARAMETERS:
        raise SenseError(f"the camera_model {projection!r:.40} is not one of {', '.join(_OWN_PARAMETERS)}")
    if projection != "pinhole" and lens not in ("", "none", "radtan"):
        raise SenseError(f"the camera_model {projection} is not read with the distortion_model {lens!r:.40}")
    *own, fx, fy, cx, cy = numbers("intrinsics", entries(fields, "intrinsics"), 4 + _OWN_PARAMETERS[projection])
    distortion = entries(fields, "distortioncoeffs", "distortioncoefficients")
    if bool(distortion) != bool(lens) and lens != "none":
        raise SenseError("a camera needs both its distortion_model and its distortion_coeffs")
    width, height = image_size(entries(fields, "resolution")) or (0, 0)
    return Camera.of(
        k=(fx, 0, cx, 0, fy, cy, 0, 0, 1),
        d=[*own, *distortion],
        model=lens if projection == "pinhole" else projection,
        width=width,
        height=height,
    )
