"""The left image with each query's pixels tinted, outlined and named."""

import textwrap
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw

from sense_ros.arrays import Ids, Rgb
from sense_ros.inference.fonts import font_for
from sense_ros.queries import Vocabulary, no_label

_TINT = 0.45
_GRID_SIDE = 160  # names are placed on a label image this small
_MOST_NAMES = 40


def draw_overlay(image: Rgb, label: Ids, vocabulary: Vocabulary) -> Rgb:
    colors = _colors(label, vocabulary)
    mask = (label != no_label(len(vocabulary))).view(np.uint8)
    tinted = cv2.addWeighted(image, 1 - _TINT, colors, _TINT, 0)
    outline = cv2.morphologyEx(label, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    cv2.copyTo(colors, outline.view(np.uint8), tinted)
    overlay = cv2.copyTo(tinted, mask, image.copy())
    _draw_names(overlay, label, vocabulary)
    return overlay


def _colors(label: Ids, vocabulary: Vocabulary) -> Rgb:
    table = np.zeros((no_label(len(vocabulary)) + 1, 3), np.uint8)
    table[: len(vocabulary)] = [query.color for query in vocabulary]
    return cv2.applyColorMap(label, table[:, None]) if label.itemsize == 1 else table.take(label, axis=0)


def _draw_names(overlay: Rgb, label: Ids, vocabulary: Vocabulary) -> None:
    """Each name goes deepest inside its region, the largest regions first, and moves aside for earlier names."""
    height, width = label.shape
    stride = -(-max(height, width) // _GRID_SIDE)
    grid = label[::stride, ::stride]
    areas = np.bincount(grid.ravel(), minlength=len(vocabulary))[: len(vocabulary)]
    taken: list[tuple[int, int, int]] = []
    for index in np.argsort(-areas, kind="stable")[: min(np.count_nonzero(areas), _MOST_NAMES)]:
        query = vocabulary[index]
        tag = _tag(query.name, query.color, max(12, round((height * width) ** 0.5 / 40)))[:height, :width]
        rows, columns = tag.shape[:2]
        inside = cv2.distanceTransform(np.pad(grid == index, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        row, column = divmod(int(inside.argmax()), inside.shape[1])
        left = min(max(column * stride - columns // 2, 0), width - columns)
        would_hide_it = areas[index] * stride**2 < 3 * rows * columns
        for shift in (-1, 1, -2, 2) if would_hide_it else (0, -1, 1, -2, 2):
            top = min(max(row * stride - rows // 2 + shift * rows, 0), height - rows)
            if not any(abs(top - y) < rows and left < end and start < left + columns for y, start, end in taken):
                overlay[top : top + rows, left : left + columns] = tag
                taken.append((top, left, left + columns))
                break


@lru_cache(maxsize=512)
def _tag(name: str, color: tuple[int, int, int], size: int) -> Rgb:
    text = name if len(name) <= 40 else textwrap.wrap(name, 37)[0] + "..."
    font = font_for(text, size)
    tag = Image.new("RGB", (round(font.getlength(text)) + size // 2, size * 4 // 3), color)
    is_light = np.dot(color, (0.3, 0.59, 0.11)) > 120
    ImageDraw.Draw(tag).text((size // 4, 0), text, "black" if is_light else "white", font)
    return np.asarray(tag)
