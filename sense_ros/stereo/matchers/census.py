"""A census matcher in torch alone, so that a frame stays on the GPU. No shape depends on the data."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.arrays import Shape
from sense_ros.stereo.matchers.base import Matcher
from sense_ros.stereo.planes import products
from sense_ros.stereo.resizing import capped_shape, grey

WINDOW = 5
NOISE = 2.0  # grey levels; a smaller difference is only part of a census bit
LEVELS = 4
SLOPE_COST, JUMP_COST = 0.05, 0.4  # costs are in 0..2
UNSEEN_COST = 0.75  # left of the right view: worse than a match, better than chance
LEAST_SUPPORT = 9  # of 25 neighbours
MAX_CELLS = 1 << 27  # of the cost volume


class Census(Matcher):
    def shape(self, height: int, width: int) -> Shape:
        rows, columns = super().shape(height, width)
        shrink = (MAX_CELLS / (rows * columns * self.reach(width, columns))) ** (1 / 3)
        return capped_shape(rows, columns, math.ceil(columns * shrink))

    def __call__(self, left: Tensor, right: Tensor, reach: int) -> Tensor:
        luma = grey(torch.stack([left, right]))
        bits = _census(luma.half() if luma.is_cuda else luma)
        costs = _aggregate(_costs(bits[0], bits[1], reach), LEVELS)
        best = costs.argmin(0)
        disparity = best + _fraction(costs, best)
        return _despeckle(disparity.where(_consistent(costs, best), torch.nan))


def _census(luma: Tensor) -> Tensor:
    """N×H×W to N×H×W×bits, scaled so that the product of two is their agreement, -1..1."""
    padded = functional.pad(luma, (WINDOW // 2,) * 4, mode="replicate")
    differences = padded.unfold(1, WINDOW, 1).unfold(2, WINDOW, 1).flatten(3) - luma[..., None]
    return differences.clamp_(-NOISE, NOISE).div_(NOISE * WINDOW)


def _costs(left: Tensor, right: Tensor, reach: int) -> Tensor:
    """The volume, disparity × H × W."""
    costs = 1 - products(left, right, reach).permute(2, 0, 1).contiguous()
    columns = torch.arange(left.shape[1], device=left.device)
    return costs.masked_fill_(columns[:reach, None, None] > columns, UNSEEN_COST)


def _aggregate(costs: Tensor, levels: int) -> Tensor:
    """Semi-global smoothness down a pyramid, since scanning along rows would take a kernel launch a pixel."""
    costs = _blur(costs)
    if levels == 0:
        return costs
    coarse = _aggregate(functional.avg_pool2d(costs, 2, ceil_mode=True), levels - 1)
    coarse = coarse - coarse.amin(0)
    padded = functional.pad(coarse, (0, 0, 0, 0, 1, 1), value=JUMP_COST)
    advice = torch.minimum(coarse, torch.minimum(padded[2:], padded[:-2]).add_(SLOPE_COST)).clamp_(max=JUMP_COST)
    return costs.add_(functional.interpolate(advice[None], costs.shape[1:], mode="bilinear")[0])


def _blur(costs: Tensor) -> Tensor:
    box = costs.new_full((len(costs), 1, 3, 3), 1 / 9)
    return functional.conv2d(costs[None], box, padding=1, groups=len(costs))[0]


def _fraction(costs: Tensor, best: Tensor) -> Tensor:
    """The tip of the V through the best cost and its two neighbours, relative to the best disparity."""
    below, at, above = costs.gather(0, torch.stack([best - 1, best, best + 1]).clamp_(0, len(costs) - 1)).float()
    return (below - above) / (2 * (torch.maximum(below, above) - at)).clamp_(min=1e-6)


def _consistent(costs: Tensor, best: Tensor) -> Tensor:
    """Where the right pixel that a left one chose would choose it in turn."""
    reach, _, width = costs.shape
    sheared = functional.pad(costs, (0, reach - 1), value=torch.inf).unfold(2, width, 1).diagonal(dim1=0, dim2=2)
    target = torch.arange(width, device=costs.device) - best
    return (target >= 0) & ((sheared.argmin(2).gather(1, target.clamp(min=0)) - best).abs() <= 1)


def _despeckle(disparity: Tensor) -> Tensor:
    """Drops the matches that few of their neighbours agree with."""
    height, width = disparity.shape
    around = functional.pad(disparity[None], (4,) * 4, mode="replicate")[0].unfold(0, height, 2).unfold(1, width, 2)
    return disparity.where(((around - disparity).abs_() < 1.5).sum((0, 1)) >= LEAST_SUPPORT, torch.nan)
