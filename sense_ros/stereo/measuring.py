"""From a pair to the disparities that were measured, a guess at the others, and why much is unknown."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.stereo.cleaning import clean
from sense_ros.stereo.matchers.base import Matcher
from sense_ros.stereo.pair_check import ACROSS, WIDTH, pair_fault
from sense_ros.stereo.planes import mean_around
from sense_ros.stereo.resizing import capped_shape, grey, resize_disparity, resize_image
from sense_ros.stereo.survey import Survey, has_texture
from sense_ros.stereo.verification import Verdict, verify

COVERED = "the {} lens looks covered or blinded, so {:.0%} of the view has no distance"
TOO_NEAR = "{:.0%} of the view has no distance, as the right camera does not see it: something may be {}"
PLAIN = "{:.0%} of the view has no distance, mostly for want of texture or light"
REPEATING = "{:.0%} of the view has no distance, mostly as its pattern repeats"

LEAST_CHECKED_WIDTH = 416  # in a smaller view a fine pattern turns into a coarse one that seems to match
AGREEMENT = 0.05  # between a match and its cleaned value; with less, the value is a guess
NEAR = ACROSS / WIDTH  # as a share of the width, the disparities beyond the pair check
HIDDEN_MARGIN = 4  # survey pixels
# Shares of the view.
MISLEADING_NEAR = 0.05
MOST_UNSEEN, MOST_UNKNOWN, MOST_BLIND = 0.035, 0.6, 0.12


class Measurement(NamedTuple):
    """At the views' size, NaN where unknown. After a `fault` of the whole pair there are no disparities."""

    measured: Tensor | None
    guessed: Tensor | None
    fault: str = ""
    warning: str = ""


def measure(left: Tensor, right: Tensor, matcher: Matcher, focal_baseline: float) -> Measurement:
    """`focal_baseline` is for the warnings, and 0 where unknown."""
    shape, limit = (left.shape[0], left.shape[1]), matcher.settings.max_disparity / left.shape[1]
    matched = matcher.shape(*shape)
    views = [resize_image(view, matched) for view in (left, right)]
    found = matcher(views[0], views[1], matcher.reach(shape[1], matched[1]))
    if matched[1] < min(shape[1], LEAST_CHECKED_WIDTH):
        views = [resize_image(view, capped_shape(*shape, LEAST_CHECKED_WIDTH)) for view in (left, right)]
    lumas, reach = grey(torch.stack(views)), matcher.reach(shape[1], views[0].shape[1])
    size, survey = (lumas.shape[1], lumas.shape[2]), Survey(lumas, left)
    found = resize_disparity(found, size)
    beyond = resize_disparity(survey.between(reach / size[1], limit or 1), size)
    found = torch.where(beyond.isnan(), found, beyond)
    guessed = clean(found, lumas[0], reach)
    verdict = verify(survey, lumas, guessed.nan_to_num())
    measured = verdict.disparity.where((found - guessed).abs_() < AGREEMENT * guessed + 0.5, torch.nan)
    measured.clamp_(max=(limit or 1) * size[1])
    shares = _Shares.of(survey, verdict, measured)
    # The check does not look as far to the side, so it may take a near scene for a faulty pair.
    if shares.near < MISLEADING_NEAR and (fault := pair_fault(views[0], views[1], limit)):
        return Measurement(None, None, fault)
    nearest = focal_baseline / ((limit or survey.reach / survey.shape[1]) * shape[1])
    guessed = functional.interpolate(guessed[None, None] * (shape[1] / size[1]), shape, mode="nearest-exact")[0, 0]
    return Measurement(resize_disparity(measured, shape), guessed, "", shares.warning(nearest))


class _Shares(NamedTuple):
    unknown: float
    near: float
    left_texture: float
    right_texture: float
    unseen: float  # has texture that the right view lacks, in large patches
    repeating: float

    @classmethod
    def of(cls, survey: Survey, verdict: Verdict, measured: Tensor) -> "_Shares":
        columns = torch.arange(survey.shape[1], device=measured.device)
        small = resize_disparity(measured, survey.shape)
        # Left of a measured thing, and at the left border, lies a strip that the right camera is bound to miss.
        is_hidden = (columns - small).nan_to_num_(torch.inf).flip(1).cummin(1).values.flip(1) < columns + HIDDEN_MARGIN
        unseen = mean_around((survey.is_textured & ~verdict.is_alike & ~is_hidden).float()[None], 9, 9)[0] > 0.6
        repeating, in_right = verdict.is_alike & ~verdict.is_unique, has_texture(verdict.gain * survey.lumas[1:])[0]
        maps = (
            torch.stack([small > NEAR * survey.shape[1], survey.is_textured, in_right, unseen, repeating])
            .float()
            .mean((1, 2))
        )
        return cls(*torch.cat([measured.isnan().float().mean()[None], maps]).tolist())

    def warning(self, nearest: float) -> str:
        if abs(lead := self.left_texture - self.right_texture) > MOST_BLIND:
            return COVERED.format("right" if lead > 0 else "left", self.unknown)
        if self.unseen > MOST_UNSEEN:
            return TOO_NEAR.format(self.unseen, f"nearer than {nearest:.2f} m" if nearest else "too near")
        if self.unknown > MOST_UNKNOWN:
            return (REPEATING if self.repeating > self.unknown / 2 else PLAIN).format(self.unknown)
        return ""
