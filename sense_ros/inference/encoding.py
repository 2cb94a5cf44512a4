"""Frames as the backbone sees them, before any query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.inference.engines.engine import Engine
from sense_ros.inference.stopwatch import Stopwatch
from sense_ros.inference.windows import Windows, to_disparity, to_pixels
from sense_ros.models.sense.sief import resample_tap
from sense_ros.models.vision import Features
from sense_ros.settings import WindowSettings
from sense_ros.stereo.sight import Sight

ENCODER_BYTES_A_TOKEN = 60_000


class Batch(NamedTuple):
    """Some windows, from the one numbered `first`."""

    first: int
    pixels: Tensor
    features: Features
    disparity: Tensor


@dataclass(frozen=True)
class Encoding:
    pixels: Tensor  # 1×3×h×w, at the size that the network sees
    disparity: Tensor | None  # on the same pixels
    passes: dict[Windows, list[Batch]]  # the frame's windows, and then perhaps its overview


def encode_right(engine: Engine, pixels: Tensor, scale: float) -> Sequence[Tensor]:
    """The taps of right windows, which the backbone sees at `scale`, on the windows' own grid."""
    patch = engine.model.encoder.patch
    grid = (pixels.shape[2] // patch, pixels.shape[3] // patch)
    rows, columns = (max(2, round(side * scale)) for side in grid)
    small = F.interpolate(pixels, (rows * patch, columns * patch), mode="bilinear", antialias=True)
    return [resample_tap(tap, rows, grid) for tap in engine.encode(small)[:3]]


def encode_sights(
    engine: Engine, views: Sequence[tuple[Sight, WindowSettings]], budget: int, watch: Stopwatch
) -> list[Encoding]:
    """In batches of about `budget` bytes. A match is asked for late, so that it can run beside the encoder."""
    frames = [_CutFrame(engine, sight, settings, budget) for sight, settings in views]
    watch.lap("prepare")
    encoded = iter(_encode_joined(engine, [batch for frame in frames for batch in frame.batches], budget))
    watch.lap("encode")
    return [frame.fused([next(encoded) for _ in frame.batches], watch) for frame in frames]


def _windows_at_once(engine: Engine, tokens: int, budget: int) -> int:
    return max(1, budget // (tokens * (ENCODER_BYTES_A_TOKEN + engine.model.head.config.bytes_a_token[0])))


def _encode_joined(engine: Engine, batches: list[Tensor], budget: int) -> list[Features]:
    """Batches of one window shape pass the encoder together, as far as the budget allows."""
    groups: dict[torch.Size, list[list[int]]] = defaultdict(lambda: [[]])
    for index, batch in enumerate(batches):
        own = groups[batch.shape[2:]]
        room = _windows_at_once(engine, batch.shape[2:].numel() // engine.model.encoder.patch**2, budget)
        if own[-1] and sum(len(batches[other]) for other in (*own[-1], index)) > room:
            own.append([])
        own[-1].append(index)
    encoded = {}
    for group in (group for own in groups.values() for group in own):
        parts = [batches[index] for index in group]
        taps = engine.encode(torch.cat(parts) if len(parts) > 1 else parts[0])
        for index, *split in zip(group, *(tap.split([len(part) for part in parts]) for tap in taps), strict=True):
            encoded[index] = Features(*split)
    return [encoded[index] for index in range(len(batches))]


class _CutFrame:
    """A left image as batches of windows, which wait for the encoder."""

    def __init__(self, engine: Engine, sight: Sight, settings: WindowSettings, budget: int) -> None:
        self._engine, self._sight, self._right_scale = engine, sight, settings.right_scale
        config, left = engine.model.head.config, sight.uploaded[0]
        self._windows = windows = Windows.plan(left.shape[0], left.shape[1], settings, config.window, config.patch)
        self._pixels = to_pixels(left, windows.frame)
        images = {windows: self._pixels}
        if overview := windows.overview(settings.overview):
            images[overview] = F.interpolate(self._pixels, overview.frame, mode="bilinear", antialias=True)
        step = _windows_at_once(engine, windows.tokens, budget)
        self._cuts = [(own, slice(first, first + step)) for own in images for first in range(0, len(own.corners), step)]
        self.batches = [own.cut(images[own], cut) for own, cut in self._cuts]

    def fused(self, encoded: list[Features], watch: Stopwatch) -> Encoding:
        engine, windows, match, right = self._engine, self._windows, self._sight.match, self._sight.uploaded[1]
        config, guide = engine.model.head.config, to_disparity(match.guide, windows.frame, engine.device)
        watch.lap("match")
        # Without a disparity there is nothing to warp by.
        wanted = self._right_scale and config.reads_right and not (config.warp and match.guide is None)
        right = to_pixels(right, windows.frame) if right is not None and wanted and match.right_usable else None
        passes: dict[Windows, list[Batch]] = {own: [] for own, _ in self._cuts}
        for (own, cut), batch, features in zip(self._cuts, self.batches, encoded, strict=True):
            disparity = own.cut(guide if own is windows else to_disparity(guide[0, 0], own.frame, engine.device), cut)
            taps = None
            if right is not None and own is windows:
                taps = encode_right(engine, own.cut(right, cut), self._right_scale)
            watch.lap("encode")
            passes[own].append(Batch(cut.start, batch, engine.fuse(features, taps, disparity), disparity))
            watch.lap("fuse")
        return Encoding(self._pixels, None if match.guide is None else guide, passes)
