"""Finds each camera's matrices in the calibration files of ROS, OpenCV and KITTI."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sense_ros.errors import SenseError
from sense_ros.files import parse_yaml, read_text

Fields = dict[str, Any]  # the keywords of `Camera.of`

ONE_CAMERA = {
    "p": "projection_matrix",
    "k": "camera_matrix",
    "r": "rectification_matrix",
    "d": "distortion_coefficients",
}
# The projection matrices of a whole rig, the first that is found: KITTI's colour pair, then its grey pair.
KITTI_PAIRS = (("p_rect_02", "p_rect_03"), ("p2", "p3"), ("p_rect_00", "p_rect_01"), ("p0", "p1"))


def read_cameras(paths: Sequence[Path]) -> list[Fields]:
    """The left camera, then the right one if the files describe it."""
    documents = [_read(path) for path in paths]
    single = [ONE_CAMERA["p"] in document or ONE_CAMERA["k"] in document for document in documents]
    if single and all(single):
        return [_camera(document, ONE_CAMERA) for document in documents]
    # OpenCV's stereo_calib sample spreads one rig over intrinsics.yml and extrinsics.yml.
    rig = {key: value for document in documents for key, value in document.items()}
    for pair in KITTI_PAIRS:
        if all(key in rig for key in pair):
            return [_kitti_camera(rig, key) for key in pair]
    if "p1" in rig and "p2" in rig:
        matrix = "m" if "m1" in rig else "k"
        return [_camera(rig, {"p": f"p{n}", "k": f"{matrix}{n}", "r": f"r{n}", "d": f"d{n}"}) for n in (1, 2)]
    strangers = " and ".join(str(path) for path, known in zip(paths, single, strict=True) if not known)
    raise SenseError(
        f"no calibration in {strangers or 'no file'}: expected projection_matrix or camera_matrix (ROS), "
        "P1 and P2 (OpenCV), or two projection matrices (KITTI)"
    )


def _camera(document: Fields, keys: dict[str, str]) -> Fields:
    return {
        **{name: _entries(document.get(key, ())) for name, key in keys.items()},
        "model": document.get("distortion_model", ""),
        "width": document.get("image_width", 0),
        "height": document.get("image_height", 0),
    }


def _kitti_camera(document: Fields, key: str) -> Fields:
    size = _entries(document.get("s" + key[1:], ())) if "rect" in key else ()
    return {"p": _entries(document[key]), **dict(zip(("width", "height"), size, strict=False))}


def _entries(matrix: Any) -> Any:
    """A matrix is a mapping with `data`, a list, or a line of numbers."""
    if isinstance(matrix, dict):
        matrix = matrix.get("data", [None])
    return matrix.split() if isinstance(matrix, str) else matrix


def _read(path: Path) -> Fields:
    """KITTI's `key: numbers` lines are YAML too, and the base loader passes over OpenCV's matrix tags."""
    # OpenCV's first line, `%YAML:1.0`, is no valid directive.
    document = parse_yaml(read_text(path, 10**6).replace("%YAML:", "#").replace("\t", " "), path, all_text=True)
    if isinstance(document, str) and len(numbers := document.split()) in (24, 48):
        return {f"p{index}": numbers[12 * index : 12 * index + 12] for index in range(len(numbers) // 12)}
    return {str(key).lower(): value for key, value in document.items()} if isinstance(document, dict) else {}
