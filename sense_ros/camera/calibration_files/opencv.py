"""OpenCV's FileStorage. It fixes neither names nor a unit, so these are the names of its samples and functions."""

from dataclasses import replace

import cv2
import numpy as np

from sense_ros.camera.calibration_files.documents import Document, Rig, entries, merged
from sense_ros.camera.lenses import rectified_pair
from sense_ros.camera.optics import Camera, image_size, numbers
from sense_ros.errors import SenseError

_MATRIX = ("m", "k", "cameramatrix", "mtx")
_DISTORTION = ("d", "distortioncoefficients", "distcoeffs", "distcoeff", "dist")
_SIDES = (("1", "left", "l"), ("2", "right", "r"))


def read(documents: list[Document]) -> list[Rig]:
    if documents and all(entries(document, *_MATRIX) for document in documents):
        return [tuple(_camera(document, ("",)) for document in documents)]
    # The stereo_calib sample spreads one rig over intrinsics.yml and extrinsics.yml.
    rig = merged(documents)
    left, right = (_camera(rig, side) for side in _SIDES)
    if not (left.rectified.fx and right.rectified.fx):
        return []
    if entries(rig, *_names(("p",), _SIDES[1])):
        return [(left, right)]
    turn, shift = numbers("R", entries(rig, "r")), numbers("T", entries(rig, "t"))
    if len(turn) not in (3, 9) or len(shift) != 3:
        raise SenseError("a pair needs P1 and P2, or R and T; if they are in a second file, give both")
    matrix = cv2.Rodrigues(np.array(turn))[0] if len(turn) == 3 else np.reshape(turn, (3, 3))
    return [rectified_pair(left, right, matrix, np.array(shift))]


def _names(stems: tuple[str, ...], side: tuple[str, ...]) -> list[str]:
    return [name for stem in stems for mark in side for name in (stem + mark, mark + stem)]


def _camera(document: Document, side: tuple[str, ...]) -> Camera:
    sides = [document.get(f"image{name}", document.get(name, 0)) for name in ("width", "height")]
    width, height = image_size(entries(document, "imagesize", "size") or sides) or (0, 0)
    fisheye = entries(document, *(f"{name}fe" for name in _names(("d",), side)))  # as Stereolabs' tool names it
    is_fisheye = fisheye or entries(document, "fisheyemodel") == ["1"]
    camera = Camera.of(
        k=entries(document, *_names(_MATRIX, side)),
        d=fisheye or entries(document, *_names(_DISTORTION, side)),
        p=entries(document, *_names(("p",), side)),
        r=entries(document, *_names(("r",), side)) if any(side) else (),
        model="equidistant" if is_fisheye else document.get("distortionmodel", ""),
        width=width,
        height=height,
    )
    if not camera.model and len(camera.distortion) == 4 and max(map(abs, camera.distortion[2:])) > 0.01:
        raise SenseError("these 4 coefficients may be a fisheye's: add distortion_model, as equidistant or plumb_bob")
    return replace(camera, states_unit=False)
