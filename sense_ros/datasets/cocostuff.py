"""COCO-Stuff's pixel maps of things and stuff (Caesar, Uijlings and Ferrari 2018)."""

from pathlib import Path

from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.listing import finder, images_by_stem

# By pixel value. None marks the ids that COCO reserved and never labelled. Names such as `wall-brick` and
# `sky-other` are put as one would say them.
_NAMES = [
    "person", "bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat", "traffic light",
    "fire hydrant", None, "stop sign", "parking meter", "bench", "bird", "cat", "dog", "horse", "sheep",
    "cow", "elephant", "bear", "zebra", "giraffe", None, "backpack", "umbrella", None, None,
    "handbag", "tie", "suitcase", "frisbee", "skis", "snowboard", "sports ball", "kite", "baseball bat",
    "baseball glove", "skateboard", "surfboard", "tennis racket", "bottle", None, "wine glass", "cup", "fork",
    "knife", "spoon", "bowl", "banana", "apple", "sandwich", "orange", "broccoli", "carrot", "hot dog", "pizza",
    "donut", "cake", "chair", "couch", "potted plant", "bed", None, "dining table", None, None, "toilet",
    None, "tv", "laptop", "mouse", "remote", "keyboard", "cell phone", "microwave", "oven", "toaster",
    "sink", "refrigerator", None, "book", "clock", "vase", "scissors", "teddy bear", "hair drier", "toothbrush",
    None, "banner", "blanket", "branch", "bridge", "building", "bush", "cabinet", "cage", "cardboard",
    "carpet", "ceiling", "tiled ceiling", "cloth", "clothes", "clouds", "counter", "cupboard", "curtain", "desk",
    "dirt", "door", "fence", "marble floor", "floor", "stone floor", "tiled floor", "wooden floor", "flower", "fog",
    "food", "fruit", "furniture", "grass", "gravel", "ground", "hill", "house", "leaves", "light",
    "mat", "metal", "mirror", "moss", "mountain", "mud", "napkin", "net", "paper", "pavement",
    "pillow", "plant", "plastic", "platform", "playing field", "railing", "railroad", "river", "road", "rock",
    "roof", "rug", "salad", "sand", "sea", "shelf", "sky", "skyscraper", "snow", "solid",
    "stairs", "stone", "straw", "structure", "table", "tent", "textile", "towel", "tree", "vegetable",
    "brick wall", "concrete wall", "wall", "panelled wall", "stone wall", "tiled wall", "wooden wall", "water",
    "water drops", "window blind", "window", "wood",
]  # fmt: skip
NAMES = {label: name for label, name in enumerate(_NAMES) if name}
# The zero-shot split of Xian et al. 2019.
UNSEEN = (
    "cow", "giraffe", "suitcase", "frisbee", "skateboard", "carrot", "scissors", "cardboard", "clouds", "grass",
    "playing field", "river", "road", "tree", "concrete wall",
)  # fmt: skip


def open_cocostuff(root: Path, split: str | None) -> Dataset:
    split = split or "val2017"
    labels = finder(root / "annotations" / split)
    images = images_by_stem(root / "images" / split)
    return Dataset(
        dict(NAMES), [SampleFiles(stem, image, labels=labels(stem)) for stem, image in images.items()], UNSEEN
    )
