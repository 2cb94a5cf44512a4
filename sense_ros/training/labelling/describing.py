"""The slow half of naming, cached per frame: what the backbone sees in each outline that lacks a name."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.camera.image_files import read_rgb
from sense_ros.datasets import VOID, SampleFiles
from sense_ros.inference.engines.engine import Engine
from sense_ros.inference.windows import to_pixels, working_shape
from sense_ros.models.checkpoint import save_tensors
from sense_ros.models.loading import Model, new_model
from sense_ros.models.sense.config import SenseConfig
from sense_ros.settings import Settings
from sense_ros.training.caches import cached
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.outlines import Kind, Outline, read_atoms

CLIP = SenseConfig(prior=True, fusion="none")
# A head on one of these is labelled by its own backbone, which saves a download, and any other by CLIP.
DESCRIBERS = {
    "siglip2-b16": CLIP.model_copy(update={"backbone": "siglip2-b16", "normalisation": "siglip", "blocks": (3, 7, 10)})
}
FRAME_SIDE, CLOSE_UP = 320, 192
CLOSE_UP_MARGIN, LEAST_CLOSE_UP = 1.5, 48
CLOSE_UPS_AT_ONCE = 32
ECHO = 0.5
LEAST_SORTED = 0.002  # of the frame


@dataclass(frozen=True)
class Subject:
    frame: SampleFiles
    masks: Path
    outlines: Sequence[Outline]
    names: Mapping[int, str]
    lexicon: Lexicon

    @functools.cached_property
    def rows(self) -> list[int]:
        """The outlines that a model could name."""
        return [row for row, outline in enumerate(self.outlines) if self._is_nameable(outline)]

    def _is_nameable(self, outline: Outline) -> bool:
        if outline.kind == Kind.THING:
            return self.names[outline.label] in self.lexicon.sorted_into and outline.share > LEAST_SORTED
        if outline.kind == Kind.SEGMENT:
            return outline.label != VOID and outline.label not in self.names
        return outline.kind == Kind.PROPOSAL


class Describer:
    def __init__(self, device: torch.device, backbone: str) -> None:
        self.device, self.config = device, DESCRIBERS.get(backbone, CLIP)

    def path(self, subject: Subject) -> Path:
        return cached("descriptions", self.config.encoder, subject.masks.name, subject.rows)

    @functools.cached_property
    def model(self) -> Model:
        return new_model(self.config).to(self.device)

    @functools.cached_property
    def _engine(self) -> Engine:
        return Engine(self.model, Settings.of({}), self.device, captures=False)

    @torch.no_grad()
    def describe(self, subject: Subject, path: Path) -> None:
        """`embeddings` are in the text's space, from the frame and a close-up. `looks` are for a classifier."""
        if not subject.rows:
            return save_tensors(path, {})
        ids, members = (torch.from_numpy(array).to(self.device) for array in read_atoms(subject.masks))
        image, masks = (
            torch.tensor(read_rgb(subject.frame.image), device=self.device),
            members[subject.rows][:, ids.long()],
        )
        shape = working_shape(ids.shape[0], ids.shape[1], FRAME_SIDE, 0, self.config.patch)
        features, grid = self._engine.encode(to_pixels(image, shape)), [side // self.config.patch for side in shape]
        embeddings = _mean_embedding(masks, features.dense[0], grid)
        outlines = [subject.outlines[row] for row in subject.rows]
        near = [index for index, outline in enumerate(outlines) if outline.kind != Kind.SEGMENT]
        for part in (near[start : start + CLOSE_UPS_AT_ONCE] for start in range(0, len(near), CLOSE_UPS_AT_ONCE)):
            crops, insides = zip(*(_close_up(image, masks[index], outlines[index]) for index in part), strict=True)
            for index, inside, dense in zip(part, insides, self._engine.encode(torch.cat(crops)).dense, strict=True):
                close = _mean_embedding(inside, dense, [CLOSE_UP // self.config.patch] * 2)
                embeddings[index] = F.normalize(embeddings[index] / 2 + close[0], dim=-1)
        taps = torch.cat([F.layer_norm(tap[0, 1:].float(), tap.shape[2:]) for tap in features[1:3]], 1)
        looks = torch.cat([pooled(masks, taps, grid), _whereabouts(masks)], 1)
        return save_tensors(path, {"embeddings": embeddings.half(), "looks": looks.half()})


def pooled(masks: Tensor, tokens: Tensor, grid: Sequence[int]) -> Tensor:
    """The mean of N×C tokens under each of R×H×W masks; tokens that are only partly covered count little."""
    weights = F.adaptive_avg_pool2d(masks.float(), (grid[0], grid[1])).flatten(1) ** 2 + 1e-9
    return (weights / weights.sum(1, keepdim=True)) @ tokens.float()


def _mean_embedding(masks: Tensor, dense: Tensor, grid: Sequence[int]) -> Tensor:
    """Less some of the surroundings', which every token echoes."""
    unit = F.normalize(dense.float(), dim=-1)
    return F.normalize(pooled(masks, unit, grid) - ECHO * pooled(1.1 - masks.float(), unit, grid), dim=-1)


def _whereabouts(masks: Tensor) -> Tensor:
    """R×9: how each mask is spread over the frame's height, and its size."""
    profile = F.adaptive_avg_pool2d(masks.float(), (8, 1)).flatten(1)
    return torch.cat([profile / profile.sum(1, keepdim=True), profile.mean(1, keepdim=True).sqrt()], 1)


def _close_up(image: Tensor, mask: Tensor, outline: Outline) -> tuple[Tensor, Tensor]:
    """The pixels, and the mask on them."""
    corners = np.reshape(outline.box, (2, 2))
    reach = max(CLOSE_UP_MARGIN * np.ptp(corners, axis=0).max(), LEAST_CLOSE_UP) / 2
    place = tuple(slice(max(0, round(centre - reach)), round(centre + reach)) for centre in corners.mean(0))
    pixels = to_pixels(image[place], (CLOSE_UP, CLOSE_UP))
    inside = F.interpolate(mask[place][None, None].float(), pixels.shape[2:], mode="bilinear")
    if outline.kind == Kind.PROPOSAL:
        # Faded rather than erased: a little of the surroundings tells a pole from a stick.
        faded = 0.6 * F.avg_pool2d(pixels, 7, 1, 3, count_include_pad=False) + 0.2
        pixels = torch.lerp(faded, pixels, F.max_pool2d(inside, 9, 1, 4))
    return pixels, inside[0]
