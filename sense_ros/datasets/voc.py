"""PASCAL VOC's class segmentation (Everingham et al.), and its layout as CVAT and labelme export it."""

import re
from pathlib import Path

from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import Classes, Images, choose_subset, is_background
from sense_ros.datasets.folder import read_classes
from sense_ros.datasets.listing import images_by_stem, read_lines, read_stems
from sense_ros.datasets.shapes import VOID
from sense_ros.errors import SenseError
from sense_ros.files import plain, read_text

NAMES = dict(enumerate([
    "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow", "dining table", "dog",
    "horse", "motorbike", "person", "potted plant", "sheep", "sofa", "train", "tv monitor",
], start=1))  # fmt: skip
# The zero-shot split of Xian et al. 2019.
UNSEEN = ("potted plant", "sheep", "sofa", "train", "tv monitor")
_VOID_COLOUR = (224, 224, 192)
_NAME_FILES = ("labelmap.txt", "class_names.txt", "classes.txt", "labels.txt")
_MASKS = ("SegmentationClassPNG", "SegmentationClass")
_SAMPLED_BOX_FILES = 50
_COLOURED = re.compile(r"(.+?)\s*:\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*(:.*)?")


def voc_folders(root: Path) -> list[Path]:
    years = sorted([*root.glob("VOC20??"), *root.glob("VOCdevkit/VOC20??")])
    return years or [root] * any((root / name).is_dir() for name in _MASKS)


def open_voc(root: Path, split: str | None) -> Dataset:
    if len(years := voc_folders(root)) > 1:
        raise SenseError(f"{root} holds several years; name one of {', '.join(map(str, years))}")
    given, root = root, years[0] if years else root
    masks = next(filter(Path.is_dir, (root / name for name in _MASKS)), root / _MASKS[-1])
    lists = {path.stem: path for path in root.glob("ImageSets/Segmentation/[!.]*.txt")}
    stems = read_stems(choose_subset(lists, split, root)) if lists else list(images_by_stem(masks))
    images = Images(root, skipped=[one.name for one in root.glob("Segmentation*")])
    listed = next(filter(Path.is_file, (one / name for one in (root, given) for name in _NAME_FILES)), None)
    names, colours = _own_classes(listed) if listed else (NAMES, {})
    if not listed and not _is_pascals(root, stems):
        raise SenseError(f"{root} is not PASCAL VOC's own, so list its classes in labelmap.txt, the background first")
    frames = [
        SampleFiles(stem, images.find(f"JPEGImages/{stem}.jpg"), labels=masks / f"{stem}.png", colours=colours)
        for stem in stems
    ]
    return Dataset(dict(NAMES), frames, UNSEEN) if _are_vocs(names) else Dataset(names, frames)


def _is_pascals(root: Path, stems: list[str]) -> bool:
    """People copy the folder's name and its numbering for sets of their own, so its boxes' names count too."""
    numbering = r"(20[01]\d_)?\d{6}" if root.resolve().name.upper() == "VOC2007" else r"20[01]\d_\d{6}"
    if not all(re.fullmatch(numbering, stem) for stem in stems):
        return False
    boxes = filter(Path.is_file, (root / "Annotations" / f"{stem}.xml" for stem in stems[:_SAMPLED_BOX_FILES]))
    named = {name for path in boxes for name in re.findall(r"<object>\s*<name>([^<]*)", read_text(path))}
    return set(map(plain, named)) <= set(map(plain, NAMES.values()))


def _own_classes(path: Path) -> tuple[dict[int, str], dict[tuple[int, ...], int]]:
    """The names by id, which is the place in the list, and the ids by colour."""
    lines = [line for line in read_lines(path) if line.strip(",;") and line[0] != "#" and line != "__ignore__"]
    if lines and all(re.match(r"\W*\d+\W", line) for line in lines[1:]) and path.name != "labelmap.txt":
        return {label: name for label, name in read_classes(path).items() if not is_background(name)}, {}
    rows = [_COLOURED.fullmatch(line) for line in lines]
    if any(rows) and (stray := next((line for line in lines if ":" not in line), "")):
        raise SenseError(f"{path}: expected a name and a colour, as in 'road:128,64,128', not {stray!r:.60}")
    names = [row[1] if row else line.partition(":")[0] for row, line in zip(rows, lines, strict=True)]
    if _are_vocs(dict(enumerate(names, 1))) and not any(rows):
        return NAMES, {}
    if not names or not (all(rows) or is_background(names[0])):
        raise SenseError(f"{path} does not say whether its first class has the id 0 or 1; begin it with background")
    if len(names) > VOID:
        raise SenseError(f"{path} lists {len(names)} classes; the limit is {VOID}")
    classes = Classes(names)
    own = {label: classes.names[classes.id_of(name)] for label, name in enumerate(names) if not is_background(name)}
    colours = {tuple(map(int, row.groups()[1:4])): label for label, row in enumerate(rows) if row}
    if len(colours) < sum(map(bool, rows)) or len(classes.names) < len(own):
        raise SenseError(f"{path} gives a colour or a name twice")
    kept = {label: name for label, name in own.items() if not re.fullmatch(r"_dummy\d+", name)}  # CVAT's fillers
    return kept, {_VOID_COLOUR: VOID, **colours} if colours else {}


def _are_vocs(names: dict[int, str]) -> bool:
    return names.keys() == NAMES.keys() and all(plain(name) == plain(NAMES[label]) for label, name in names.items())
