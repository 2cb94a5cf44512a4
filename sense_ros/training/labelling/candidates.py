"""The regions of a frame that a model could name, and what CLIP sees in each."""

from enum import IntEnum

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.arrays import Ids, Mask, Rgb
from sense_ros.datasets import VOID
from sense_ros.inference.engines.engine import Engine
from sense_ros.inference.windows import to_pixels
from sense_ros.models.devices import mixed_precision
from sense_ros.models.vision import VitEncoder

CLOSE_UP = 128
MOST_PROPOSALS = 14
MOST_INSTANCES = 4
LEAST_INSTANCE = 0.003
# A proposal that is this much of a labelled region adds nothing to it.
SAME_REGION = 0.6


class Kind(IntEnum):
    SEGMENT = 0  # labelled by people, but not named
    INSTANCE = 1  # a connected piece of a named class
    PROPOSAL = 2  # SAM's


def find_candidates(labels: Ids, named: set[int], sortable: set[int], proposals: Mask) -> list[tuple[Kind, int, Mask]]:
    """Each with its host: the label id that most of it lies in."""
    present = [int(label) for label in np.unique(labels) if label != VOID]
    found = [(Kind.SEGMENT, label, labels == label) for label in present if label not in named]
    for label in sorted(sortable.intersection(present)):
        _, pieces, stats, _ = cv2.connectedComponentsWithStats((labels == label).astype(np.uint8))
        areas = stats[1:, cv2.CC_STAT_AREA]
        largest = [
            piece for piece in np.argsort(-areas)[:MOST_INSTANCES] if areas[piece] > LEAST_INSTANCE * labels.size
        ]
        found += [(Kind.INSTANCE, label, pieces == piece + 1) for piece in largest]
    sizes, new = np.bincount(labels.ravel()), []
    for mask in proposals:
        inside = np.bincount(labels[mask], minlength=1)
        host = int(inside.argmax())
        if inside[host] > 0.6 * mask.sum() and (host == VOID or inside[host] < SAME_REGION * sizes[host]):
            new.append((Kind.PROPOSAL, host, mask))
    return found + new[:MOST_PROPOSALS]


def pooled(masks: Tensor, tokens: Tensor, grid: tuple[int, int]) -> Tensor:
    """The mean of N×C tokens under each of R×H×W masks; tokens that are only partly covered count little."""
    weights = F.adaptive_avg_pool2d(masks.float(), grid).flatten(1) ** 2 + 1e-9
    return (weights / weights.sum(1, keepdim=True)) @ tokens.float()


def whereabouts(masks: Tensor) -> Tensor:
    """R×9: how each mask is spread over the frame's height, and its size."""
    profile = F.adaptive_avg_pool2d(masks.float(), (8, 1)).flatten(1)
    return torch.cat([profile / profile.sum(1, keepdim=True), profile.mean(1, keepdim=True).sqrt()], 1)


@torch.no_grad()
def close_ups(engine: Engine, image: Rgb, masks: list[Mask], isolate: list[bool]) -> Tensor:
    """R×2×D unit embeddings of a crop around each mask: CLIP's usual one, and the dense one under the mask.

    The engine's last tap must be the input of CLIP's last block.
    """
    encoder, grid = engine.model.encoder, (CLOSE_UP // engine.model.encoder.patch,) * 2
    assert isinstance(encoder, VitEncoder)
    crops, insides = zip(*(_crop(image, *region) for region in zip(masks, isolate, strict=True)), strict=True)
    features = engine.encode(torch.cat(crops).to(engine.device))
    dense = F.normalize(features.dense.float(), dim=-1).cpu()
    under = torch.cat([pooled(inside[None], tokens, grid) for inside, tokens in zip(insides, dense, strict=True)])
    with mixed_precision(engine.device, engine.dtype):
        whole = encoder.whole_image(features.late.float())
    return F.normalize(torch.stack([whole.float().cpu(), under], 1), dim=-1)


def _crop(image: Rgb, mask: Mask, isolate: bool) -> tuple[Tensor, Tensor]:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    side = max(1.3 * max(width, height), 32)
    rows, columns = (
        slice(max(0, round(start + (length - side) / 2)), round(start + (length + side) / 2))
        for start, length in ((top, height), (left, width))
    )
    pixels = to_pixels(torch.tensor(image[rows, columns]), (CLOSE_UP, CLOSE_UP))
    inside = F.interpolate(torch.tensor(mask[rows, columns])[None, None].float(), pixels.shape[2:], mode="bilinear")
    if isolate:
        # Faded rather than erased: a little of the surroundings tells a pole from a stick.
        faded = 0.5 * F.avg_pool2d(pixels, 7, 1, 3, count_include_pad=False) + 0.25
        pixels = torch.lerp(faded, pixels, F.max_pool2d(inside, 5, 1, 2))
    return pixels, inside[0, 0]
