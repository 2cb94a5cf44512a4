"""KITTI 2015: the stereo set (Menze and Geiger 2015) and its labels (Abu Alhaija et al. 2018), unpacked together."""

from pathlib import Path

from sense_ros.datasets.cityscapes import NAMES, VOID_IDS
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.listing import finder, images_by_stem, optional_finder


def open_kitti(root: Path, split: str | None) -> Dataset:
    folder = root / (split or "training")
    image, right = finder(folder / "image_2"), optional_finder(folder / "image_3")
    frames = []
    for stem, labels in images_by_stem(folder / "semantic").items():
        disparities = (folder / kind / f"{stem}.png" for kind in ("disp_occ_0", "disp_noc_0"))
        disparity = next(filter(Path.is_file, disparities), None)
        frames.append(SampleFiles(stem, image(stem), right(stem), labels, disparity, void_ids=VOID_IDS))
    return Dataset(dict(NAMES), frames)
