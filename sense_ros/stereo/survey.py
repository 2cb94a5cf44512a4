"""A coarse look at a pair over every disparity that there can be. It finds near things, and rivals to any match."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.stereo.planes import mean_around, padded, products, shrunk, slopes

CELL = 4  # a survey pixel's side, in the matcher's pixels
MOST_CELLS, MOST_COLUMNS = 80_000, 320
FARTHEST_SHIFT = 0.5  # of the width: beyond it the views share too little
WINDOW = 5, 7  # cells
# Slopes in grey levels. Steeper ones count no more, so one edge does not speak for a whole window.
STEEPEST, FLAT, TEXTURE = 6.0, 0.5, 2.5
NEAR_LIKENESS, NEAR_LEAD, NEAR_COMPANY = 0.55, 0.05, 5
MOST_REPETITION, MOST_BAND_REPETITION = 0.6, 0.37
BAND = 4  # rows
PERIODS, FINE_PERIODS = range(3, 63), range(3, 15)  # in quarters of a cell


class Survey:
    def __init__(self, lumas: Tensor, left: Tensor) -> None:
        """`lumas` is the two views as they are checked, 2×H×W, and `left` is the left image as it came."""
        rows, columns = (side / CELL for side in lumas.shape[1:])
        scale = min(1, MOST_COLUMNS / columns, (MOST_CELLS / (rows * columns)) ** 0.5)
        self.shape = math.ceil(scale * rows), math.ceil(scale * columns)
        self.lumas = shrunk(lumas, self.shape)
        self._windows = _windows(self.lumas)
        self.reach = int(FARTHEST_SHIFT * self.shape[1]) + 3
        # Windows overlap so far that the costly steps can leave out every other row.
        self._likeness = products(self._windows[0, ::2], self._windows[1, ::2], self.reach)
        self.is_textured = has_texture(self.lumas[:1])[0]
        # The green of some of its rows holds the patterns that are too fine for the lumas.
        sharp = left[None, :: max(1, len(left) // self.shape[0]), :, 1].float()
        self.repeats = self._all_rows(_repeats(lumas[:1], sharp, len(self._likeness), self.shape[1]))

    def between(self, least: float, most: float) -> Tensor:
        """The disparity in cells where it lies between these shares of the width, and NaN elsewhere."""
        first = min(max(1, int(least * self.shape[1])), self.reach - 1)
        best, at = self._likeness[..., first:].max(2)
        at += first
        below, above = self._likeness.gather(2, torch.stack([at - 1, (at + 1).clamp_(max=self.reach - 1)], 2)).unbind(2)
        disparity = at + (below - above) / (2 * (below + above - 2 * best)).clamp_(max=-1e-6)
        is_near = (best > NEAR_LIKENESS) & (best > self._likeness[..., :first].amax(2) + NEAR_LEAD)
        disparity = disparity.where(is_near & (at < min(self.reach - 1, most * self.shape[1])), torch.nan)
        # Among so many disparities one often fits by chance, but not for the neighbours too.
        around = padded(disparity[None], 1, 2)[0].unfold(0, len(best), 1).unfold(1, self.shape[1], 2)
        is_shared = ((around - disparity).abs_() < 1).sum((0, 1)) >= NEAR_COMPANY
        return self._all_rows(disparity.where(is_shared, torch.nan))

    def likeness(self, seen: Tensor) -> Tensor:
        """The correlation of each left window with the same window of `seen`, which is 1×h×w."""
        return (self._windows[0] * _windows(seen)[0]).sum(-1)

    def best_rival(self, disparity: Tensor) -> Tensor:
        """The highest correlation at any disparity but the given one, which is in cells."""
        steps = torch.arange(-1, 2, device=disparity.device)
        same = (disparity[::2].round().long()[..., None] + steps).clamp_(0, self.reach - 1)
        return self._all_rows(self._likeness.scatter(2, same, -1.0).amax(2))

    def _all_rows(self, values: Tensor) -> Tensor:
        return values[:, None].expand(-1, 2, -1).flatten(0, 1)[: self.shape[0]]


def has_texture(lumas: Tensor) -> Tensor:
    return mean_around(_limited_slopes(lumas).square_(), *WINDOW) > TEXTURE**2


def _limited_slopes(planes: Tensor) -> Tensor:
    return slopes(planes).clamp_(-STEEPEST, STEEPEST)


def _windows(lumas: Tensor) -> Tensor:
    """N×h×w×C, scaled so that the product of two is their correlation."""
    (height, width), detail = WINDOW, _detail(lumas, 5)
    scales = (mean_around(detail.square(), height, width) + (FLAT / 2) ** 2).mul_(height * width).rsqrt_()
    wide = functional.pad(detail, (width // 2, width // 2, height // 2, height // 2))
    return (wide.unfold(1, height, 1).unfold(2, width, 1) * scales[..., None, None]).flatten(3)


def _detail(lumas: Tensor, span: int) -> Tensor:
    steps = _limited_slopes(lumas)
    return steps - mean_around(steps, 1, span)


def _repeats(luma: Tensor, sharp: Tensor, rows: int, columns: int) -> Tensor:
    """What shows through a fence hides its pattern, but not from the strength of the slopes down a band of rows."""
    bands = math.ceil(rows / BAND)
    coarse = _repetition(_limited_slopes(luma).abs_(), bands, columns, (3, 25), PERIODS)[None]
    fine = _repetition(_limited_slopes(sharp).abs_(), bands, 2 * columns, (3, 41), FINE_PERIODS)[None]
    # The window wears a fence's rim away. No later check sees fine slats, so theirs is given back.
    fine = functional.max_pool2d(fine, (3, 41), 1, (1, 20))
    fences = torch.cat([functional.interpolate(own[None], (rows, columns))[0] for own in (coarse, fine)]).amax(0)
    return (fences > MOST_BAND_REPETITION) | (_repetition(luma, rows, columns, (3, 9), PERIODS) > MOST_REPETITION)


def _repetition(luma: Tensor, rows: int, columns: int, window: tuple[int, int], periods: range) -> Tensor:
    """How like each window is to another one nearby in its own rows. Fine patterns need finer steps than cells."""
    step = 4
    detail = _detail(shrunk(luma, (rows, step * columns)), 9)
    # Scaled to a mean square of one, so that a mean product is a correlation.
    energy = mean_around(detail.square().unflatten(2, (-1, step)).mean(3), 3, 5) + FLAT**2
    cells = detail.unflatten(2, (-1, step)) * energy.rsqrt_()[..., None]
    ahead = functional.pad(cells[0].flatten(1), (0, periods.stop))[:, periods.start :].unfold(1, step * columns, 1)
    sums = ahead.new_zeros(rows, len(periods), columns)
    for place in range(step):
        sums.addcmul_(ahead[:, : len(periods), place::step], cells[0, :, None, :, place])
    best = mean_around(sums.transpose(0, 1), *window).amax(0, keepdim=True) / step
    # The last period of a pattern has none ahead of it.
    return padded(best, 0, 5)[0].unfold(1, columns, 1)[:, :7].amax(1)
