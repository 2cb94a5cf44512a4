"""Calibration files, one module a format. Each gives nothing for a document that is not its own."""

from collections.abc import Sequence
from pathlib import Path

from sense_ros.camera.calibration_files import kalibr, kitti, opencv, ros, zed
from sense_ros.camera.calibration_files.documents import Rig, read_document
from sense_ros.errors import SenseError, naming


def read_rigs(paths: Sequence[Path]) -> list[Rig]:
    """One for each resolution or pair of cameras that the files describe."""
    documents, named = [read_document(path) for path in paths], " and ".join(map(str, paths))
    with naming(named):
        for module in (zed, kalibr, ros, kitti, opencv):
            if rigs := module.read(documents):
                return rigs
    raise SenseError(
        f"no calibration in {named or 'no file'}: expected what camera_calibration, OpenCV, Kalibr, "
        "a ZED or KITTI writes"
    )
