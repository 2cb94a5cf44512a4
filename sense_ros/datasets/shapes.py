"""Labels that a tool stores as outlines or run lengths, painted into ids."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as coco_masks

from sense_ros.arrays import Floats, Ids, Mask
from sense_ros.errors import SenseError
from sense_ros.limits import MAX_IMAGE_SIDE

VOID = 255


class Shape(NamedTuple):
    label: int  # VOID for a box, which does not say which of its pixels are the thing's
    draw: Callable[[int, int], Mask]  # at a width and a height


def paint(shapes: Iterable[Shape], width: int, height: int, *, are_stacked: bool) -> Ids:
    """Where shapes overlap, the last is on top if they are stacked, and the smallest otherwise. 0 is no class."""
    ids, areas = np.zeros((height, width), np.uint16), np.full((height, width), np.inf, np.float32)
    for shape in sorted(shapes, key=lambda shape: shape.label != VOID):
        mask = shape.draw(width, height)
        if shape.label != VOID and not are_stacked:
            area = np.float32(np.count_nonzero(mask))
            areas[mask := mask & (area <= areas)] = area
        ids[mask] = shape.label
    return ids


def outline(label: int, polygons: Iterable[Any], *, unit: float = 0.0) -> Shape:
    """Each polygon is x, y, x, y and so on: in pixels from the image's corner, or in `unit`s of its sides."""
    try:
        corners = [np.array(polygon, np.float32).reshape(-1, 2) for polygon in polygons]
    except (TypeError, ValueError):
        raise SenseError("an outline is not pairs of numbers") from None
    if not all((np.abs(one) <= (2 / unit if unit else 2 * MAX_IMAGE_SIDE)).all() for one in corners):
        raise SenseError("an outline lies far outside its image")
    return Shape(label, partial(_fill, [one for one in corners if len(one) > 2], unit))


def box(x: float, y: float, width: float, height: float) -> Floats:
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])


def from_runs(runs: Sequence[int], length: int) -> Mask:
    """Flat. The runs take turns, outside first."""
    if sum(runs) != length or min(runs, default=0) < 0:
        raise SenseError(f"a mask's run lengths do not add up to its {length:,} pixels")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs)


def _fill(polygons: list[Floats], unit: float, width: int, height: int) -> Mask:
    if not polygons:
        return np.zeros((height, width), bool)
    scale = (unit * width, unit * height) if unit else (1, 1)
    encoded = coco_masks.frPyObjects([(one * scale).ravel().tolist() for one in polygons], height, width)
    return coco_masks.decode(coco_masks.merge(encoded)).astype(bool)
