"""Cityscapes (Cordts et al. 2016), with its right views and disparities where they are unpacked."""

from pathlib import Path

from sense_ros.datasets.dataset import Dataset, SampleFiles

NAMES = {
    7: "road", 8: "sidewalk", 11: "building", 12: "wall", 13: "fence", 17: "pole", 19: "traffic light",
    20: "traffic sign", 21: "vegetation", 22: "terrain", 23: "sky", 24: "person", 25: "rider", 26: "car",
    27: "truck", 28: "bus", 31: "train", 32: "motorcycle", 33: "bicycle",
}  # fmt: skip
# The benchmark scores none of its other ids, and some of them (caravan, pole group) overlap the named ones.
VOID_IDS = tuple(label for label in range(34) if label not in NAMES)


def open_cityscapes(root: Path, split: str | None) -> Dataset:
    split = split or "val"
    has_right, has_disparity = ((root / part / split).is_dir() for part in ("rightImg8bit", "disparity"))
    frames = []
    for image in sorted((root / "leftImg8bit" / split).glob("*/[!.]*_leftImg8bit.png")):
        name = image.name.removesuffix("_leftImg8bit.png")
        start = Path(split, image.parent.name, name)
        frames.append(
            SampleFiles(
                name,
                image,
                right=root / "rightImg8bit" / f"{start}_rightImg8bit.png" if has_right else None,
                labels=root / "gtFine" / f"{start}_gtFine_labelIds.png",
                disparity=root / "disparity" / f"{start}_disparity.png" if has_disparity else None,
                void_ids=VOID_IDS,
                disparity_offset=1,
            )
        )
    return Dataset(dict(NAMES), frames)
