"""Label Studio's JSON export, with polygons and brush strokes."""

import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from pydantic import AliasChoices, BaseModel, Field

from sense_ros.arrays import Mask
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import Classes, Images, choose_subset, json_files, read_json
from sense_ros.datasets.shapes import VOID, Shape, box, outline
from sense_ros.errors import SenseError, naming

_PERCENT = 0.01
_IMAGE = re.compile(r"[^?=]+\.(png|jpe?g|webp|bmp|tiff?)(?=$|[?&])", re.IGNORECASE)


class Value(BaseModel):
    names: list[str] = Field(
        [], validation_alias=AliasChoices("polygonlabels", "brushlabels", "rectanglelabels", "ellipselabels", "labels")
    )
    points: list[tuple[float, float]] = []
    rle: list[int] = []
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    radius_x: float = Field(0, alias="radiusX")
    radius_y: float = Field(0, alias="radiusY")


class Region(BaseModel):
    value: Value = Value.model_construct()
    original_width: int | None = None
    original_height: int | None = None


class Annotation(BaseModel):
    result: list[Region]
    was_cancelled: bool | None = False
    ground_truth: bool | None = False


class Task(BaseModel):
    data: dict[str, Any]
    annotations: list[Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))


def labelstudio_files(root: Path) -> dict[str, Path]:
    return {path.stem: path for path in json_files(root, r'\s*\[.*"(annotations|completions|annotation_id)"', "*.json")}


def open_labelstudio(root: Path, split: str | None) -> Dataset:
    path, images, classes, frames = choose_subset(labelstudio_files(root), split, root), Images(root), Classes(), []
    for task in read_json(path, list[Task], "Label Studio's JSON export"):
        if not (done := [one for one in task.annotations if not one.was_cancelled]):
            continue  # nobody has looked at it, which is not the same as having found nothing
        regions = [one for one in max(done[::-1], key=lambda one: bool(one.ground_truth)).result if one.value.names]
        sizes = [
            (one.original_width, one.original_height) for one in regions if one.original_width and one.original_height
        ]
        with naming(path):
            image = _image(task, images)
            shapes = [_shape(region.value, classes) for region in regions]
        size = sizes[0] if sizes else None
        frames.append(SampleFiles(image.name, image, labels=path, shapes=shapes, are_stacked=True, labelled_size=size))
    return classes.of_outlined(frames, path)


def _image(task: Task, images: Images) -> Path:
    names = [found[0] for value in task.data.values() if (found := _IMAGE.search(unquote(str(value))))]
    if not names:
        raise SenseError("a task names no image")
    image = images.find(names[0])
    # An upload gets eight hexadecimal digits before its name.
    return image if image.exists() else images.find(re.sub(r"(?<=/)[0-9a-f]{8}-(?=[^/]+$)", "", names[0]))


def _shape(value: Value, classes: Classes) -> Shape:
    if not (value.points or value.rle):
        left, top = value.x - value.radius_x, value.y - value.radius_y
        around = box(left, top, value.width or 2 * value.radius_x, value.height or 2 * value.radius_y)
        return outline(VOID, [around], unit=_PERCENT)
    if len(value.names) > 1:
        raise SenseError(f"a region is both {value.names[0]!r:.40} and {value.names[1]!r:.40}; a pixel has one class")
    label = classes.id_of(value.names[0])
    if value.points:
        return outline(label, [value.points], unit=_PERCENT)
    return Shape(label, partial(_brush, bytes(byte & 255 for byte in value.rle)))


def _brush(packed: bytes, width: int, height: int) -> Mask:
    """The stroke is the alpha of an RGBA image, in runs that either repeat one value or list theirs."""
    bits, place = f"{int.from_bytes(packed, 'big'):0{8 * len(packed)}b}", 0

    def take(count: int) -> int:
        nonlocal place
        if (place := place + count) > len(bits):
            raise SenseError("a brush stroke is cut short")
        return int(bits[place - count : place], 2)

    if take(32) != 4 * width * height:
        raise SenseError(f"a brush stroke is not of its image's size, {width}x{height}")
    value_bits, length_bits = take(5) + 1, [take(4) + 1 for _ in range(4)]
    values = bytearray()
    while len(values) < 4 * width * height:
        repeats, length = take(1), take(length_bits[take(2)]) + 1
        values += (
            bytes([take(value_bits) & 255]) * length
            if repeats
            else bytes(take(value_bits) & 255 for _ in range(length))
        )
    alpha = np.frombuffer(values, np.uint8)[3 : 4 * width * height : 4].reshape(height, width)
    return alpha > alpha.max() // 2
