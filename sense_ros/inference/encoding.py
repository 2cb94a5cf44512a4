"""A frame as the backbone sees it, before any query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


def encode_sight(engine: Engine, sight: Sight, settings: WindowSettings, budget: int, watch: Stopwatch) -> Encoding:
    """In batches of about `budget` bytes. The match is asked for late, so that it can run beside the encoder."""
    config, (left, right) = engine.model.head.config, sight.uploaded
    windows = Windows.plan(left.shape[0], left.shape[1], settings, config.window, config.patch)
    pixels = to_pixels(left, windows.frame)
    images = {windows: pixels}
    if overview := windows.overview(settings.overview):
        images[overview] = F.interpolate(pixels, overview.frame, mode="bilinear", antialias=True)
    at_once = max(1, budget // (windows.tokens * (ENCODER_BYTES_A_TOKEN + config.bytes_a_token[0])))
    cuts = [(own, slice(first, first + at_once)) for own in images for first in range(0, len(own.corners), at_once)]
    batches = [own.cut(images[own], cut) for own, cut in cuts]
    watch.lap("prepare")
    encoded = [engine.encode(batch) for batch in batches]
    watch.lap("encode")
    match = sight.match
    guide = to_disparity(match.guide, windows.frame, engine.device)
    watch.lap("match")
    # Without a disparity there is nothing to warp by.
    wanted = settings.right_scale and config.reads_right and not (config.warp and match.guide is None)
    right = to_pixels(right, windows.frame) if right is not None and wanted and match.right_usable else None
    passes: dict[Windows, list[Batch]] = {own: [] for own in images}
    for (own, cut), batch, features in zip(cuts, batches, encoded, strict=True):
        disparity = own.cut(guide if own is windows else to_disparity(guide[0, 0], own.frame, engine.device), cut)
        taps = None
        if right is not None and own is windows:
            taps = encode_right(engine, own.cut(right, cut), settings.right_scale)
        watch.lap("encode")
        passes[own].append(Batch(cut.start, batch, engine.fuse(features, taps, disparity), disparity))
        watch.lap("fuse")
    return Encoding(pixels, None if match.guide is None else guide, passes)
