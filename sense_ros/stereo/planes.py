"""Small operations on stacks of N×H×W planes, in forms that are quick on a CPU and never wait for a GPU."""

from functools import reduce

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.arrays import Shape


def padded(planes: Tensor, rows: int, columns: int) -> Tensor:
    return functional.pad(planes, (columns, columns, rows, rows), mode="replicate")


def mean_around(planes: Tensor, height: int, width: int) -> Tensor:
    """Over an odd-sized box."""
    sums = padded(planes, height // 2, width // 2)
    for axis, size in ((1, height), (2, width)):
        parts = [sums.narrow(axis, start, planes.shape[axis]) for start in range(size)]
        sums = reduce(Tensor.add_, parts[2:], parts[0] + parts[1]) if size > 1 else sums
    return sums.div_(height * width)


def shrunk(planes: Tensor, shape: Shape) -> Tensor:
    return functional.interpolate(planes[None], shape, mode="bilinear", antialias=True)[0]


def enlarged(planes: Tensor, shape: Shape) -> Tensor:
    return functional.interpolate(planes[None], shape, mode="bilinear")[0]


def slopes(planes: Tensor) -> Tensor:
    """Over two pixels along the rows, since only those tell a disparity."""
    wide = padded(planes, 0, 1)
    return wide[..., 2:] - wide[..., :-2]


def warped(right: Tensor, disparity: Tensor) -> Tensor:
    """An H×W right view as the left camera would see it."""
    width = right.shape[1]
    places = (torch.arange(width, device=right.device) - disparity).clamp_(0, width - 1)
    before = places.long()
    return torch.addcmul(
        right.gather(1, before), right.diff(dim=1, append=right[:, -1:]).gather(1, before), places.frac_()
    )


def products(left: Tensor, right: Tensor, reach: int) -> Tensor:
    """H×W×disparity from two H×W×C, and 0 left of the right view. It is one matrix product, of tiles of each row."""
    width = left.shape[1]
    spare = -width % reach
    tiles = functional.pad(left, (0, 0, 0, spare)).unflatten(1, (-1, reach))
    spans = functional.pad(right, (0, 0, reach - 1, spare)).unfold(1, 2 * reach - 1, reach)
    # Pixel i of a tile meets its candidates in columns i to i + reach - 1: a diagonal band.
    return (tiles @ spans).flatten(2).unfold(2, reach, 2 * reach).flip(3).flatten(1, 2)[:, :width]
