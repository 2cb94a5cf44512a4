"""Which of a matcher's disparities the two views bear out. Every matcher's result passes through it."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.arrays import Shape
from sense_ros.stereo.planes import enlarged, mean_around, padded, shrunk, slopes, warped
from sense_ros.stereo.survey import FLAT, STEEPEST, Survey

# Correlations between the left view and the warped right one: the least in the survey and at full detail.
LEAST_COARSE, LEAST_FINE = 0.15, 0.25
MOST_BEHIND = 0.3  # the best rival
# Shares of the cells around one.
MOST_UNMATCHED, LEAST_COMPANY = 0.6, 0.82
OWN_TEXTURE, OWN_WORTH = 12.0, 0.35  # a product of slopes, and the company that it makes up for
# How far a pixel may differ from its match: in grey levels, and as a share of its slope.
RESIDUAL, RESIDUAL_SHARE = 8.0, 0.7
JUMP, LEAST_JUMP, FATTENING = 0.22, 1.5, 2  # a share of the disparity, and pixels
# Pixels. Below the second, what error is left is more than a quarter of the distance.
MOST_CORRECTION, LEAST_DISPARITY = 0.6, 1.0


class Verdict(NamedTuple):
    disparity: Tensor  # corrected by a fraction of a pixel, and NaN where it does not hold
    is_alike: Tensor  # these two are on the survey's grid
    is_unique: Tensor
    gain: Tensor  # that gives the right view the left one's brightness


def verify(survey: Survey, lumas: Tensor, disparity: Tensor) -> Verdict:
    """`disparity` is in the pixels of the 2×H×W `lumas`, with no gaps."""
    shape, grid = (lumas.shape[1], lumas.shape[2]), survey.shape
    views = torch.stack([lumas[0], warped(lumas[1], disparity)])
    seen, steps = shrunk(views[1:], grid), slopes(views)
    left, right = steps.clamp(-STEEPEST, STEEPEST)
    agreement = left * right
    moments = mean_around(shrunk(torch.stack([agreement, left * left, right * right]), grid), 3, 3)
    coarse, fine = survey.likeness(seen), moments[0] * (moments[1:] + FLAT**2).prod(0).rsqrt_()
    small = functional.interpolate(disparity[None, None], grid, mode="nearest-exact")[0, 0] * (grid[1] / shape[1])
    is_alike = (coarse > LEAST_COARSE) & (fine > LEAST_FINE)
    is_unique = (coarse > survey.best_rival(small) - MOST_BEHIND) & ~survey.repeats
    # Amid texture that found no match, the few that did are chance.
    is_chance = mean_around((survey.is_textured & ~is_alike).float()[None], 9, 9) > MOST_UNMATCHED
    may_stand = ~is_chance & ~survey.repeats
    company = enlarged(mean_around((is_alike & is_unique & may_stand).float(), 5, 5) * may_stand, shape)[0]
    # A window speaks for its middle even where only its rim has texture. Beside a hole, a pixel needs its own.
    holds = company + (mean_around(agreement[None], 3, 3)[0] > OWN_TEXTURE) * OWN_WORTH > LEAST_COMPANY

    sums = (torch.cat([survey.lumas[:1], seen]) * is_alike).sum((1, 2)) + 1
    gain = sums[0] / sums[1]
    difference = views[:1] - gain * views[1:]
    difference -= enlarged(mean_around(shrunk(difference.clamp(-40, 40), grid), 7, 9), shape)
    slope = (steps[:1] + gain * steps[1:]) / 2
    # Pixel by pixel, which no window can tell: a thin post that was given the wall's disparity meets the wall.
    resembles = mean_around(difference.abs() - RESIDUAL_SHARE * steps.abs().amin(0, keepdim=True), 5, 3)[0] < RESIDUAL
    is_measured = holds & resembles & ~_beside_a_jump(disparity)
    corrected = disparity + _correction(difference, slope * is_measured, grid)
    return Verdict(corrected.where(is_measured & (corrected >= LEAST_DISPARITY), torch.nan), is_alike, is_unique, gain)


def _correction(difference: Tensor, slope: Tensor, grid: Shape) -> Tensor:
    """A step of Lucas and Kanade's. Matchers lean towards whole pixels, which for a far thing is many metres."""
    pull, weight = mean_around(shrunk(torch.cat([difference * slope, slope * slope]), grid), 3, 3)
    step = (-2 * pull / (weight + 1)).clamp_(-MOST_CORRECTION, MOST_CORRECTION)
    return enlarged(step[None], (slope.shape[1], slope.shape[2]))[0]


def _beside_a_jump(disparity: Tensor) -> Tensor:
    """A matcher's window fattens things."""
    wide, span = padded(disparity[None], FATTENING, FATTENING)[0], 2 * FATTENING
    across = wide[FATTENING:-FATTENING, span:] - wide[FATTENING:-FATTENING, :-span]
    down = wide[span:, FATTENING:-FATTENING] - wide[:-span, FATTENING:-FATTENING]
    # A thing that is thinner than the span has the same ground on both sides.
    rise = disparity - wide[FATTENING:-FATTENING, :-span]
    return torch.maximum(torch.maximum(across.abs_(), down.abs_()), rise.abs_()) > JUMP * disparity + LEAST_JUMP
