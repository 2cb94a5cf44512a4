"""A part of a frame at the size that the network sees: drawn afresh, or fixed, with its features kept on disk."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sense_ros.arrays import Floats, Rgb, Shape
from sense_ros.datasets import VOID, Sample, SampleFiles
from sense_ros.inference.encoding import encode_right
from sense_ros.inference.engines.engine import Engine
from sense_ros.inference.windows import to_disparity, to_pixels, working_shape
from sense_ros.models.checkpoint import save_tensors
from sense_ros.models.shared.head import HeadConfig
from sense_ros.settings import Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.synthesis import synthesise_right
from sense_ros.training.caches import cached, digest, lot
from sense_ros.training.outlines import Kind, Outline
from sense_ros.training.recipe import Recipe

ZOOM_RANGE = (1.4, 2.2)
WIDEST_VIEW = 1.4  # in windows of area
# Fresh crops up to this side are close-ups of one outline, as the second look takes them.
CLOSE_UP, CLOSE_UP_MARGINS = 208, (1.2, 3.5)
MOST_ENLARGED = 3.0
# The median disparity of a view made from depth, as a share of the width.
SYNTHETIC_DISPARITY = (0.015, 0.06)


@dataclass(frozen=True)
class Cut:
    top: int
    left: int
    height: int
    width: int
    shape: Shape
    mirror: bool = False

    @classmethod
    def around(cls, centre: Floats, sides: Floats, frame: Shape, shape: Shape, mirror: bool) -> "Cut":
        """Shrunk and moved to fit into the frame."""
        sides = np.maximum(sides * min(1, *(frame / sides)), 1).astype(int)
        top, left = np.clip(centre - sides / 2, 0, frame - sides).astype(int).tolist()
        return cls(top, left, int(sides[0]), int(sides[1]), shape, mirror)

    def __call__(self, image: NDArray[Any]) -> NDArray[Any]:
        part = image[self.top : self.top + self.height, self.left : self.left + self.width]
        return np.array(part[:, ::-1] if self.mirror else part, order="C")


def fresh_cut(outlines: Sequence[Outline], shape: Shape, mirror: bool, random: np.random.Generator) -> Cut:
    frame, (centre, length) = _frame(outlines), _small_spot(outlines, random)
    if max(shape) <= CLOSE_UP and random.random() < 0.85:
        side, stray = length * np.exp(random.uniform(*np.log(CLOSE_UP_MARGINS))), 0.15
    else:
        side, stray = min(frame) * random.uniform(0.45, 1.25), 0.45
    sides = np.array(shape) * max(side / min(shape), 1 / MOST_ENLARGED) * random.uniform(0.92, 1.08, 2)
    return Cut.around(centre + random.uniform(-stray, stray, 2) * sides, sides, frame, shape, mirror)


@dataclass(frozen=True)
class View:
    """View 0 is the whole frame. The others are zoomed in on a small outline, and mirrored if monocular."""

    frame: SampleFiles
    masks: Path
    outlines: Sequence[Outline]
    index: int
    config: HeadConfig

    @functools.cached_property
    def identity(self) -> tuple[object, ...]:
        steering = (self.masks.name,) if self.index else ()  # the outlines choose where a view zooms in
        return [digest(path) for path in self.frame.files], self.index, self.config.window, *steering

    def features_path(self, recipe: Recipe) -> Path:
        return cached("features", self.identity, (*self.config.encoder, recipe.encoder_precision), recipe.right_scale)

    @functools.cached_property
    def cut(self) -> Cut:
        frame, window, patch = _frame(self.outlines), self.config.window, self.config.patch
        if not self.index:
            shape = working_shape(*frame, window, round(WIDEST_VIEW * (window // patch) ** 2), patch)
            return Cut(0, 0, *frame, (max(shape[0], window), max(shape[1], window)))
        random = np.random.default_rng(int(lot(self.identity) * 2**48))
        sides = np.full(2, min(frame) / random.uniform(*ZOOM_RANGE))
        centre = _small_spot(self.outlines, random)[0] + random.uniform(-0.3, 0.3, 2) * sides
        is_mono = not (self.frame.right or self.frame.disparity or self.frame.depth)
        return Cut.around(centre, sides, frame, (window, window), is_mono)


def pictures(sample: Sample, cut: Cut, baseline: float | None, with_right: bool) -> dict[str, Tensor]:
    """`pixels`, and where there are such, `disparity` and `right`. Without a `baseline` (0..1) it is monocular."""
    right, disparity = (None, None) if baseline is None else _stereo(sample, baseline, with_right)
    found = {
        name: to_pixels(torch.from_numpy(cut(image)), cut.shape)[0].mul(255).round().byte()
        for name, image in (("pixels", sample.left), ("right", right if with_right else None))
        if image is not None
    }
    if disparity is not None:
        found["disparity"] = to_disparity(torch.from_numpy(cut(disparity)), cut.shape, torch.device("cpu"))[0].half()
    return found


def right_taps(engine: Engine, right: Tensor, scale: float) -> Tensor:
    """Side by side, for B×3×H×W bytes."""
    return torch.cat(list(encode_right(engine, right.to(engine.device) / 255, scale)), -1)


@torch.no_grad()
def cache_features(view: View, path: Path, engine: Engine, right_scale: float) -> None:
    tensors = pictures(view.frame.load(), view.cut, lot("baseline", view.identity), bool(right_scale))
    features = engine.encode(tensors["pixels"][None].to(engine.device) / 255)
    tensors |= {name: part[0].bfloat16() for name, part in features._asdict().items()}
    if "right" in tensors:
        tensors["right"] = right_taps(engine, tensors["right"][None], right_scale)[0].bfloat16()
    save_tensors(path, tensors)


def _stereo(sample: Sample, chance: float, with_right: bool) -> tuple[Rgb | None, Floats | None]:
    """The right view and the disparity, each made from what the frame has where it is missing."""
    right, disparity = sample.right, sample.disparity
    if disparity is None and right is not None:
        rig = Rig(Settings.of({}), "cpu")
        found = rig.match(torch.tensor(sample.left), torch.tensor(right)).guide
        disparity = None if found is None else found.numpy()
    elif disparity is None and sample.depth is not None and np.isfinite(sample.depth).any():
        nearness = np.nan_to_num(1 / sample.depth)
        wanted = np.interp(chance, (0, 1), SYNTHETIC_DISPARITY) * nearness.shape[1]
        scaled = (nearness * wanted / np.median(nearness[nearness > 0])).astype(np.float32)
        # Depth cameras measure in steps, which would become false edges.
        disparity = np.where(nearness > 0, cv2.bilateralFilter(scaled, 7, 0.05 * wanted, 3), np.nan)
    if with_right and right is None and disparity is not None:
        right = synthesise_right(sample.left, disparity)
    return right, disparity


def _frame(outlines: Sequence[Outline]) -> Shape:
    """The segments tile it."""
    return max(outline.box[2] for outline in outlines), max(outline.box[3] for outline in outlines)


def _small_spot(outlines: Sequence[Outline], random: np.random.Generator) -> tuple[Floats, int]:
    """The centre and the longer side of an outline. Small ones are the likeliest, and those that people drew."""
    split = {VOID} | {outline.label for outline in outlines if outline.kind == Kind.THING}
    options = [one for one in outlines if one.kind != Kind.SEGMENT or one.label not in split] or list(outlines)
    worth = {Kind.PIECE: 0.1, Kind.PROPOSAL: 0.3}
    odds = np.array([max(one.share, 0.004) ** -0.4 * worth.get(Kind(one.kind), 1) for one in options])
    top, left, bottom, right = options[random.choice(len(options), p=odds / odds.sum())].box
    return np.array([top + bottom, left + right]) / 2, max(bottom - top, right - left)
