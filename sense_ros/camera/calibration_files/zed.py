"""A ZED's factory calibration, SN*.conf: raw lenses for each resolution, and millimetres."""

import cv2
import numpy as np

from sense_ros.camera.calibration_files.documents import Document, Rig, merged
from sense_ros.camera.lenses import rectified_pair
from sense_ros.camera.optics import Camera, numbers
from sense_ros.errors import SenseError

_SIZES = {
    "2k": (2208, 1242), "fhd": (1920, 1080), "hd": (1280, 720), "vga": (672, 376),
    "fhd1200": (1920, 1200), "svga": (960, 600), "4k": (3840, 2160), "qhdplus": (3200, 1800),
}  # fmt: skip


def read(documents: list[Document]) -> list[Rig]:
    sections = dict(merged(documents).get("sections", ()))
    return [_rig(sections, mode) for mode in _SIZES if f"leftcam{mode}" in sections]


def _rig(sections: Document, mode: str) -> Rig:
    stereo = sections.get("stereo", {})
    if "baseline" not in stereo:
        raise SenseError("[STEREO] gives no Baseline")
    values = [stereo.get(name + mode, stereo.get(name, 0)) for name in ("baseline", "ty", "tz", "rx", "cv", "rz")]
    baseline, ty, tz, *turn = numbers("[STEREO]", values, 6)
    left, right = (_camera(sections, side, mode) for side in ("left", "right"))
    return rectified_pair(left, right, cv2.Rodrigues(np.array(turn))[0], np.array([-baseline, ty, tz]) / 1000)


def _camera(sections: Document, side: str, mode: str) -> Camera:
    section, title = sections.get(f"{side}cam{mode}", {}), f"[{side}_cam_{mode}]".upper()
    fx, fy, cx, cy = numbers(title, [section.get(name, "no value") for name in ("fx", "fy", "cx", "cy")], 4)
    lens = section if "k1" in section else sections.get(f"{side}disto", {})
    if not {"k1", "k2"} <= lens.keys():
        raise SenseError(f"{title} lacks k1 or k2")
    k1, k2, p1, p2, k3, k4, k5, k6 = d = numbers(
        title, [lens.get(name, 0) for name in ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")], 8
    )
    is_fisheye = k4 and not any((p1, p2, k5, k6))
    return Camera.of(
        k=(fx, 0, cx, 0, fy, cy, 0, 0, 1),
        d=(k1, k2, k3, k4) if is_fisheye else d,
        model="equidistant" if is_fisheye else "rational_polynomial",
        width=_SIZES[mode][0],
        height=_SIZES[mode][1],
    )
