"""What every format is read into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from sense_ros.arrays import Floats, Ids, Mask, Rgb, Size
from sense_ros.camera.image_files import (
    ids_size,
    measurements_size,
    picture_size,
    read_coloured_ids,
    read_depth,
    read_ids,
    read_measurements,
    read_pair,
)
from sense_ros.camera.optics import same_proportions
from sense_ros.datasets.shapes import VOID, Shape, paint
from sense_ros.errors import SenseError, naming

DISPARITY_STEP = 1 / 256


@dataclass(frozen=True)
class Sample:
    """Every array has the left image's height and width."""

    left: Rgb
    right: Rgb | None = None
    disparity: Floats | None = None  # pixels, NaN where unknown
    depth: Floats | None = None  # metres, NaN where unknown
    labels: Ids | None = None  # VOID is not scored; an id without a name is none of the named classes
    phrases: dict[str, Mask] = field(default_factory=dict)


@dataclass(frozen=True)
class SampleFiles:
    name: str
    image: Path
    right: Path | None = None
    labels: Path | None = None
    disparity: Path | None = None
    depth: Path | None = None
    void_ids: tuple[int, ...] = ()  # what the format uses for void, besides VOID
    disparity_offset: int = 0  # the stored integer that means no disparity at all
    phrases: Mapping[str, Callable[[int, int], Mask]] = field(default_factory=dict)  # each draws at a width, height
    phrase_file: Path | None = None
    colours: Mapping[tuple[int, ...], int] = field(default_factory=dict)  # the ids, where `labels` may be in colour
    shapes: Sequence[Shape] | None = None  # where `labels` is no image, but the file that these came from
    are_stacked: bool = False  # a later shape lies on an earlier one
    labelled_size: Size | None = None  # of the image that the shapes were drawn on

    @property
    def files(self) -> list[Path]:
        paths = (self.image, self.right, self.labels, self.disparity, self.depth, self.phrase_file)
        return [path for path in paths if path]

    def check(self) -> None:
        """Name a missing or mismatched file, from the headers alone."""
        width, height = picture_size(self.image)
        if self.labelled_size not in (None, (width, height)):
            sizes = "{}x{}, but it was labelled at {}x{}".format(width, height, *self.labelled_size or ())
            raise SenseError(f"{self.image} is {sizes}")
        for path, size_of in (
            (self.right, picture_size),
            (self.labels if self.shapes is None else None, picture_size if self.colours else ids_size),
            (self.disparity, measurements_size),
            (self.depth, measurements_size),
        ):
            if path is None:
                continue
            its_width, its_height = size_of(path)
            same_shape = same_proportions((its_width, its_height), (width, height))
            if (its_width, its_height) != (width, height) and not (size_of is measurements_size and same_shape):
                raise SenseError(f"{path} is {its_width}x{its_height}, but {self.image} is {width}x{height}")

    def read_labels(self) -> Ids | None:
        if self.shapes is not None:
            size = picture_size(self.image)
            with naming(f"{self.labels}, {self.name}"):
                return paint(self.shapes, *size, are_stacked=self.are_stacked)
        if self.labels is None:
            return None
        return read_coloured_ids(self.labels, self.colours) if self.colours else read_ids(self.labels)

    def load(self) -> Sample:
        self.check()
        left, right = read_pair(self.image, self.right)
        size = left.shape[1], left.shape[0]
        disparity = depth = None
        if (labels := self.read_labels()) is not None:
            labels[np.isin(labels, self.void_ids)] = VOID
        if self.disparity:
            stored = read_measurements(self.disparity, step=DISPARITY_STEP, offset=self.disparity_offset)
            disparity = _resized(stored, size) * (size[0] / stored.shape[1])
        if self.depth:
            depth = _resized(read_depth(self.depth), size)
        phrases = {phrase: draw(*size) for phrase, draw in self.phrases.items()}
        return Sample(left, right, disparity, depth, labels, phrases)


@dataclass(frozen=True)
class Dataset:
    names: dict[int, str]  # by label id; empty where each frame has its own phrases
    frames: list[SampleFiles]
    unseen: tuple[str, ...] = ()  # its published zero-shot split

    def check(self) -> None:
        problems = []
        for frame in self.frames:
            try:
                frame.check()
            except SenseError as error:
                problems.append(str(error))
        if problems:
            count = f" ({len(problems)} of {len(self.frames)} frames have a fault)" if len(problems) > 1 else ""
            raise SenseError(problems[0] + count)


def _resized(values: Floats, size: tuple[int, int]) -> Floats:
    # Interpolating would invent surfaces between near and far ones.
    return cv2.resize(values, size, interpolation=cv2.INTER_NEAREST_EXACT)
