"""PASCAL VOC's class segmentation (Everingham et al.). Id 0, the background, is none of the classes."""

from pathlib import Path

from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.listing import read_stems
from sense_ros.errors import SenseError

NAMES = dict(enumerate([
    "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow", "dining table", "dog",
    "horse", "motorbike", "person", "potted plant", "sheep", "sofa", "train", "tv monitor",
], start=1))  # fmt: skip
# The zero-shot split of Xian et al. 2019.
UNSEEN = ("potted plant", "sheep", "sofa", "train", "tv monitor")


def open_voc(root: Path, split: str | None) -> Dataset:
    years = sorted([*root.glob("VOC20??"), *root.glob("VOCdevkit/VOC20??")])
    if len(years) > 1:
        raise SenseError(f"{root} holds several years; name one of {', '.join(map(str, years))}")
    root = years[0] if years else root
    frames = [
        SampleFiles(stem, root / "JPEGImages" / f"{stem}.jpg", labels=root / "SegmentationClass" / f"{stem}.png")
        for stem in read_stems(root / "ImageSets" / "Segmentation" / f"{split or 'val'}.txt")
    ]
    return Dataset(dict(NAMES), frames, UNSEEN)
