"""The formats by name."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sense_ros.camera.image_files import is_image_file
from sense_ros.datasets import cvat
from sense_ros.datasets.cityscapes import open_cityscapes
from sense_ros.datasets.coco import coco_files, open_coco
from sense_ros.datasets.cocostuff import open_cocostuff
from sense_ros.datasets.dataset import Dataset
from sense_ros.datasets.folder import open_folder
from sense_ros.datasets.kitti import open_kitti
from sense_ros.datasets.labelstudio import labelstudio_files, open_labelstudio
from sense_ros.datasets.phrasecut import open_phrasecut, open_phrasestereo
from sense_ros.datasets.roboflow import open_roboflow, roboflow_folders
from sense_ros.datasets.voc import open_voc, voc_folders
from sense_ros.datasets.yolo import has_yolo_labels, open_yolo
from sense_ros.errors import SenseError


class Format(NamedTuple):
    open: Callable[[Path, str | None], Dataset]
    fits: Callable[[Path], object]  # whether a folder has its layout


def _has(root: Path, pattern: str) -> bool:
    return any(root.glob(pattern))


FORMATS = {
    "folder": Format(open_folder, lambda root: any(map(is_image_file, root.glob("labels/*")))),
    "phrasecut": Format(open_phrasecut, lambda root: _has(root, "refer_*.json") and not _has(root, "right")),
    "phrasestereo": Format(open_phrasestereo, lambda root: _has(root, "refer_*.json") and _has(root, "right")),
    "cityscapes": Format(open_cityscapes, lambda root: _has(root, "leftImg8bit")),
    "kitti": Format(open_kitti, lambda root: _has(root, "*/semantic") and _has(root, "*/image_2")),
    "voc": Format(open_voc, voc_folders),
    "cocostuff": Format(open_cocostuff, lambda root: _has(root, "annotations/*2017/*.png") and _has(root, "images")),
    "coco": Format(open_coco, coco_files),
    "cvat": Format(cvat.open_cvat, lambda root: _has(root, cvat.FILE)),
    "labelstudio": Format(open_labelstudio, labelstudio_files),
    "roboflow": Format(open_roboflow, roboflow_folders),
    "yolo": Format(open_yolo, has_yolo_labels),
}


def format_of(format: str, root: Path | str) -> str:
    """The name as FORMATS has it; for `auto`, that of the root's layout."""
    root, format = Path(root).expanduser(), format.strip().lower()
    if format not in ("auto", *FORMATS):
        raise SenseError(f"unknown data format {format!r}; the formats are {', '.join(FORMATS)} and auto")
    if not root.is_dir():
        raise SenseError(
            f"{root} is a file; name the set's folder" if root.exists() else f"the folder {root} is missing"
        )
    if format != "auto":
        return format
    if FORMATS["folder"].fits(root) and _has(root, "classes.txt"):
        return "folder"
    fitting = [name for name, one in FORMATS.items() if one.fits(root)]
    if len(fitting) != 1:
        what = f"may be {' or '.join(fitting)}" if fitting else f"has none of the layouts {', '.join(FORMATS)}"
        raise SenseError(f"{root} {what}; name its format")
    return fitting[0]


def open_dataset(format: str, root: Path | str, split: str | None = None) -> Dataset:
    """List a set's frames, reading no image. With no split, a published set gives the one that is scored."""
    root, format = Path(root).expanduser(), format_of(format, root)
    dataset = FORMATS[format].open(root, split)
    if not dataset.frames:
        raise SenseError(f"{root} holds no frames in the {format} layout{f' for the split {split!r}' if split else ''}")
    return dataset
