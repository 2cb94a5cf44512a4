"""Mends the typical faults of a local matcher's disparity. Lengths are in its own pixels; no step waits for a GPU."""

from functools import reduce

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.stereo.planes import padded

EDGE_STEP = 2  # between the neighbours that vote on the side of an edge
EDGE_CONTRAST = 12  # grey levels over which a neighbour's vote falls to 1/e
DENT_SIZE = 1 / 56  # of the width
DENT_DEPTH = 0.75  # a dent keeps at least this share of the disparity around it; a deeper one is a real gap
BLANK_SHARE = 0.2  # of the image's mean gradient, so that a dim image is not all blank
BLANK_GRADIENT = (0.4, 1.5)  # the bounds on that, in grey levels a pixel
BLANK_WIDTH = 9


def clean(disparity: Tensor, luma: Tensor, reach: int) -> Tensor:
    """`disparity` is NaN where no match held, and `luma` is the left view."""
    disparity = _snap_edges(_fill_gaps(_drop_unseen(disparity, reach), reach), luma)
    disparity = _fill_dents(disparity, int(DENT_SIZE * disparity.shape[1]) | 1)
    return disparity.masked_fill((disparity <= 0) | _open_sky(luma), torch.nan)


def _drop_unseen(disparity: Tensor, reach: int) -> Tensor:
    """The right camera does not see the left border, so a match there is chance. The row says how wide that is."""
    usual = disparity[:, : 3 * reach // 2].nanmedian(1, keepdim=True).values
    columns = torch.arange(disparity.shape[1], device=disparity.device)
    return disparity.masked_fill(columns < torch.fmax(disparity, usual) + 2, torch.nan)


def _fill_gaps(disparity: Tensor, reach: int) -> Tensor:
    """A gap in a row takes its farther end, as an occlusion does. One too wide for an occlusion becomes 0."""
    width = disparity.shape[1]
    unknown, columns = disparity.isnan(), torch.arange(width, device=disparity.device)
    before = columns.masked_fill(unknown, 0).cummax(1).values
    after = columns.masked_fill(unknown, width - 1).flip(1).cummin(1).values.flip(1)
    behind = torch.fmin(disparity.gather(1, before), disparity.gather(1, after))
    return behind.masked_fill_(after - before > reach, 0).nan_to_num_()


def _snap_edges(disparity: Tensor, luma: Tensor) -> Tensor:
    """Matching windows fatten near things. Beside a jump, a pixel joins the side that looks like it."""
    (height, width), step = disparity.shape, EDGE_STEP
    wide = padded(torch.stack([disparity, luma]), step, step)
    places = ((0, step), (2 * step, step), (step, 0), (step, 2 * step))
    around = [wide[:, top : top + height, left : left + width] for top, left in places]
    near, far = (reduce(extreme, (own[0] for own in around), disparity) for extreme in (torch.maximum, torch.minimum))
    middle = (near + far).div_(2)
    votes = (disparity - middle).sign_()
    for value, look in around:
        votes.addcmul_((look - luma).abs_().div_(-EDGE_CONTRAST).exp_(), (value - middle).sign_())
    misplaced = (near - far > 1.5 + 0.1 * far) & (votes * (disparity - middle) < 0)
    return torch.where(misplaced, torch.where(votes > 0, near, far), disparity)


def _fill_dents(disparity: Tensor, size: int) -> Tensor:
    """Glass and gloss match what they reflect, which lies behind them. Unlike a blur, a closing keeps thin things."""
    closed = _close(disparity, size, size)
    return closed.where(disparity > DENT_DEPTH * closed, disparity)


def _open_sky(luma: Tensor) -> Tensor:
    """What is blank all the way up from a pixel: a matcher only copies the skyline's disparity into it."""
    steps = functional.pad(luma.diff(dim=1).abs_(), (2, 3, 1, 1))
    gradient = (steps[:-2] + steps[1:-1] + steps[2:]).unfold(1, luma.shape[1], 1).sum(1) / 15  # the mean over 3×5
    blank = (BLANK_SHARE * gradient.mean()).clamp(*BLANK_GRADIENT)
    return _close((gradient > blank).float().cumsum(0), 1, BLANK_WIDTH) == 0


def _close(values: Tensor, height: int, width: int) -> Tensor:
    """Morphological closing by an odd-sized box. Doubling the span is many times faster than pooling on a CPU."""
    for extreme in (torch.maximum, torch.minimum):
        values = functional.pad(values[None], (width // 2, width // 2, height // 2, height // 2), mode="replicate")[0]
        for axis, size in enumerate((height, width)):
            span = 1
            while step := min(span, size - span):
                length = values.shape[axis] - step
                values = extreme(values.narrow(axis, 0, length), values.narrow(axis, step, length))
                span += step
    return values
