"""CVAT's own export for images, annotations.xml."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from sense_ros.arrays import Floats, Mask
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import Classes, Images, choose_subset
from sense_ros.datasets.shapes import VOID, Shape, box, from_runs, outline
from sense_ros.errors import SenseError, naming
from sense_ros.files import read_text

FILE = "annotations.xml"
_AREAS = ("polygon", "mask", "ellipse", "box")


def open_cvat(root: Path, split: str | None) -> Dataset:
    path, images, subsets = root / FILE, Images(root), defaultdict(list)
    text = read_text(path)
    try:
        with naming(path):
            document = ElementTree.fromstring(text.strip())
            if document.find("track") is not None:
                raise SenseError("it holds tracks; export it as CVAT for images")
            listed = document.iterfind("meta//labels/label")
            classes = Classes(
                one.findtext("name", "")
                for one in listed
                if one.findtext("type", "any") in ("any", "polygon", "mask", "ellipse")
            )
            for image in document.iterfind("image"):
                name, subset = image.attrib["name"], image.get("subset", "default")
                drawn = sorted((one for one in image if one.tag in _AREAS), key=lambda one: int(one.get("z_order", 0)))
                frame = SampleFiles(
                    name,
                    images.find(name, subset),
                    labels=path,
                    shapes=[_shape(one, classes) for one in drawn],
                    are_stacked=True,
                    labelled_size=(int(image.attrib["width"]), int(image.attrib["height"])),
                )
                subsets[subset].append(frame)
    except SenseError:
        raise
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise SenseError(f"{path} is not as CVAT writes it: {error!r:.100}") from None
    return classes.of_outlined(choose_subset(subsets, split, root), path)


def _shape(element: ElementTree.Element, classes: Classes) -> Shape:
    fields = element.attrib
    if element.tag == "box":
        left, top, right, bottom = (float(fields[name]) for name in ("xtl", "ytl", "xbr", "ybr"))
        return outline(VOID, [_turned(box(left, top, right - left, bottom - top), fields)])
    label = classes.id_of(fields["label"])
    if element.tag == "polygon":
        return outline(label, [fields["points"].replace(";", ",").split(",")])
    if element.tag == "ellipse":
        cx, cy, rx, ry = (float(fields[name]) for name in ("cx", "cy", "rx", "ry"))
        angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
        return outline(label, [_turned(np.column_stack([cx + rx * np.cos(angles), cy + ry * np.sin(angles)]), fields)])
    place = (int(fields[name]) for name in ("left", "top", "width", "height"))
    return Shape(label, partial(_unpack, [int(run) for run in fields["rle"].split(",")], *place))


def _turned(points: Floats, fields: dict[str, str]) -> Floats:
    """Clockwise about their middle."""
    angle, middle = np.radians(float(fields.get("rotation", 0))), points.mean(0)
    return (points - middle) @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) + middle


def _unpack(runs: list[int], left: int, top: int, columns: int, rows: int, width: int, height: int) -> Mask:
    """The runs go along the rows of the mask's own box."""
    if min(left, top, columns, rows) < 0 or left + columns > width or top + rows > height:
        raise SenseError("a mask lies outside its image")
    mask = np.zeros((height, width), bool)
    mask[top : top + rows, left : left + columns] = from_runs(runs, rows * columns).reshape(rows, columns)
    return mask
