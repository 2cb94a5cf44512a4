"""Fixed views of each frame, whose CLIP features are computed once and kept on disk."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from sense_ros.arrays import Floats, Mask, Rgb, Shape
from sense_ros.datasets import VOID, Sample, SampleFiles
from sense_ros.files import cache_folder
from sense_ros.inference.encoding import encode_right
from sense_ros.inference.engines.engine import Engine
from sense_ros.inference.windows import to_disparity, to_pixels, working_shape
from sense_ros.models.checkpoint import save_tensors
from sense_ros.models.shared.head import HeadConfig
from sense_ros.settings import Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.synthesis import synthesise_right
from sense_ros.training.recipe import Recipe

ZOOM_RANGE = (1.4, 2.2)
WIDEST_VIEW = 1.4  # in windows of area
# The median disparity of a view made from depth, as a share of the width.
SYNTHETIC_DISPARITY = (0.015, 0.06)


def cached(kind: str, *identity: object) -> Path:
    return (
        cache_folder() / "training" / kind / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.safetensors"
    )


def digest(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_mtime_ns, status.st_size)


@functools.cache
def _digest(path: Path, *changed: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:24]


def lot(*identity: object) -> float:
    """A number in 0..1 that depends on `identity` alone, for choices that must hold across runs."""
    return int.from_bytes(hashlib.sha256(repr(identity).encode()).digest()[:6], "big") / 2**48


@dataclass(frozen=True)
class View:
    """View 0 is the whole frame. The others are zoomed in on a small labelled region, and mirrored if monocular."""

    frame: SampleFiles
    index: int
    window: int
    patch: int

    @functools.cached_property
    def identity(self) -> tuple[object, ...]:
        steering = self.frame.void_ids if self.index else ()  # labels choose where a view zooms in
        return [digest(path) for path in self.frame.files], self.index, self.window, *steering

    def features_path(self, config: HeadConfig, recipe: Recipe) -> Path:
        encoder = (*config.encoder, recipe.encoder_precision)
        return cached("features", self.identity, encoder, recipe.right_scale)

    def cutter(self, sample: Sample) -> "Cutter":
        height, width = sample.left.shape[:2]
        if not self.index:
            tokens = round(WIDEST_VIEW * (self.window // self.patch) ** 2)
            shape = working_shape(height, width, self.window, tokens, self.patch)
            return Cutter(0, 0, height, width, (max(shape[0], self.window), max(shape[1], self.window)), mirror=False)
        random = np.random.default_rng(int(lot(self.identity) * 2**48))
        side = max(1, round(min(height, width) / random.uniform(*ZOOM_RANGE)))
        centre = _small_spot(sample, random) + random.uniform(-0.3, 0.3, 2) * side
        top, left = np.clip(centre - side / 2, 0, (height - side, width - side)).astype(int).tolist()
        stereo = any(part is not None for part in (sample.right, sample.disparity, sample.depth))
        return Cutter(top, left, side, side, (self.window, self.window), mirror=not stereo)


@dataclass(frozen=True)
class Cutter:
    top: int
    left: int
    height: int
    width: int
    shape: Shape
    mirror: bool

    def __call__(self, image: Rgb | Floats | Mask) -> Tensor:
        part = image[self.top : self.top + self.height, self.left : self.left + self.width]
        return torch.tensor(np.ascontiguousarray(part[:, ::-1] if self.mirror else part))


def views_of(frame: SampleFiles, config: HeadConfig, zoomed: float) -> list[View]:
    return [
        View(frame, index, config.window, config.patch)
        for index in range(1 + int(zoomed + lot("zoomed", digest(frame.image))))
    ]


@torch.no_grad()
def cache_features(view: View, path: Path, engine: Engine, right_scale: float) -> None:
    sample = view.frame.load()
    cut, (right, disparity) = view.cutter(sample), _stereo(sample, lot("baseline", view.identity))
    pixels = to_pixels(cut(sample.left).to(engine.device), cut.shape)
    tensors = {name: part[0].bfloat16() for name, part in engine.encode(pixels)._asdict().items()}
    tensors["pixels"] = pixels[0].mul(255).round().byte()
    if disparity is not None:
        tensors["disparity"] = to_disparity(cut(disparity), cut.shape, engine.device)[0].half()
    if right is not None and right_scale:
        taps = encode_right(engine, to_pixels(cut(right).to(engine.device), cut.shape), right_scale)
        tensors["right"] = torch.cat(list(taps), -1)[0].bfloat16()
    save_tensors(path, tensors)


def _stereo(sample: Sample, chance: float) -> tuple[Rgb | None, Floats | None]:
    """The right view and the disparity, each made from what the frame has where it is missing."""
    right, disparity = sample.right, sample.disparity
    if disparity is None and right is not None:
        rig = Rig(Settings.of({}), "cpu")
        found = rig.match(torch.tensor(sample.left), torch.tensor(right)).disparity
        disparity = None if found is None else found.numpy()
    elif disparity is None and sample.depth is not None and np.isfinite(sample.depth).any():
        nearness = np.nan_to_num(1 / sample.depth)
        wanted = np.interp(chance, (0, 1), SYNTHETIC_DISPARITY) * nearness.shape[1]
        scaled = (nearness * wanted / np.median(nearness[nearness > 0])).astype(np.float32)
        # Depth cameras measure in steps, which would become false edges.
        disparity = np.where(nearness > 0, cv2.bilateralFilter(scaled, 7, 0.05 * wanted, 3), np.nan)
    if right is None and disparity is not None:
        right = synthesise_right(sample.left, disparity)
    return right, disparity


def _small_spot(sample: Sample, random: np.random.Generator) -> Floats:
    """A pixel's row and column, in a labelled region; small regions are the likeliest."""
    labels = sample.labels
    masks = [] if labels is None else [labels == label for label in np.unique(labels) if label != VOID]
    masks = [mask for mask in (*masks, *sample.phrases.values()) if mask.any()]
    if not masks:
        return random.uniform(0, sample.left.shape[:2])
    odds = np.array([max(mask.mean(), 0.002) ** -0.5 for mask in masks])
    return random.choice(np.argwhere(masks[random.choice(len(masks), p=odds / odds.sum())]))
