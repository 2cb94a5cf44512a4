"""Roboflow's export of semantic masks: a folder a split, with _classes.csv and a NAME_mask.png beside each image."""

from pathlib import Path

from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import choose_subset, is_background
from sense_ros.datasets.folder import read_classes
from sense_ros.datasets.listing import images_by_stem

_CLASSES = "_classes.csv"


def roboflow_folders(root: Path) -> dict[str, Path]:
    return {path.parent.name: path.parent for level in ("", "*/") for path in root.glob(level + _CLASSES)}


def open_roboflow(root: Path, split: str | None) -> Dataset:
    folder = choose_subset(roboflow_folders(root), split, root)
    images = images_by_stem(folder)
    frames = [
        SampleFiles(stem, image, labels=folder / f"{stem}_mask.png")
        for stem, image in images.items()
        if not stem.endswith("_mask")
    ]
    names = read_classes(folder / _CLASSES)
    return Dataset({label: name for label, name in names.items() if not is_background(name)}, frames)
