"""COCO's JSON of instances, as COCO itself, CVAT, Roboflow and Label Studio lay it out."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from pycocotools import mask as coco_masks
from pydantic import BaseModel, ConfigDict

from sense_ros.arrays import Mask
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import Classes, Images, choose_subset, json_files, read_json
from sense_ros.datasets.shapes import VOID, Shape, box, from_runs, outline
from sense_ros.errors import SenseError, naming


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Runs(_Part):
    counts: list[int] | str
    size: tuple[int, int]  # height, width


class Annotation(_Part):
    image_id: str
    category_id: str
    segmentation: list[list[float]] | Runs | None = None
    bbox: list[float] | None = None


class Category(_Part):
    id: str
    name: str
    supercategory: str | None = None


class Picture(_Part):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class Document(_Part):
    images: list[Picture]
    annotations: list[Annotation]
    categories: list[Category]


def coco_files(root: Path) -> dict[str, Path]:
    """By subset."""
    found = json_files(root, r'\s*\{.*"(images|annotations|categories|licenses)"\s*:\s*\[', "*.json", "*/*.json")
    # By name too, or a damaged file would leave another split to be scored in its place.
    found = sorted({*found, *root.glob("*/_annotations.coco.json"), *root.glob("annotations/instances_*.json")})
    found = [path for path in found if path.stem.startswith("instances")] or found
    subsets = [
        path.parent.name if path.stem.startswith("_") else path.stem.removeprefix("instances_") for path in found
    ]
    if len(set(subsets)) < len(subsets):
        subsets = [path.parent.name for path in found]
    if len(set(subsets)) < len(subsets):
        subsets = [str(path.relative_to(root)) for path in found]
    return dict(zip(subsets, found, strict=True))


def open_coco(root: Path, split: str | None) -> Dataset:
    subset, path = choose_subset({name: (name, path) for name, path in coco_files(root).items()}, split, root)
    document, images, shapes = read_json(path, Document, "COCO"), Images(root), defaultdict(list)
    # Roboflow lists the project as a category above the others.
    groups = {one.supercategory for one in document.categories}
    used = {one.category_id for one in document.annotations}
    kept = [
        one for one in document.categories if one.id in used or one.name not in groups or one.name == one.supercategory
    ]
    with naming(path):
        classes = Classes()
        ids = {one.id: classes.id_of(one.name) for one in kept}
        if len(ids) < len(kept) or len({one.id for one in document.images}) < len(document.images):
            raise SenseError("two images or two categories have the same id")
        for annotation in document.annotations:
            if annotation.category_id not in ids:
                raise SenseError(f"an annotation has the category {annotation.category_id!r:.20}, which is not listed")
            shapes[annotation.image_id].append(_shape(annotation, ids[annotation.category_id]))
        if strays := shapes.keys() - {one.id for one in document.images}:
            raise SenseError(f"an annotation is on the image {min(strays)!r:.20}, which is not listed")
    frames = [
        SampleFiles(
            one.file_name,
            images.find(one.file_name, subset),
            labels=path,
            shapes=shapes[one.id],
            labelled_size=(one.width, one.height) if one.width and one.height else None,
        )
        for one in document.images
    ]
    return classes.of_outlined(frames, path)


def _shape(annotation: Annotation, label: int) -> Shape:
    if isinstance(annotation.segmentation, Runs):
        return Shape(label, partial(_unpack, annotation.segmentation))
    if annotation.segmentation and any(annotation.segmentation):
        return outline(label, annotation.segmentation)
    return outline(VOID, [box(*annotation.bbox)] if annotation.bbox and len(annotation.bbox) == 4 else [])


def _unpack(runs: Runs, width: int, height: int) -> Mask:
    if runs.size != (height, width):
        raise SenseError(f"a mask is {runs.size[1]}x{runs.size[0]}, but its image is {width}x{height}")
    if not isinstance(runs.counts, str):
        return from_runs(runs.counts, width * height).reshape(width, height).T
    try:
        return coco_masks.decode({"counts": runs.counts, "size": list(runs.size)}).astype(bool)
    except ValueError:
        raise SenseError("a mask's run lengths are damaged") from None
