"""Stereo Intermediate-level Embedding Fusion (equations 1 to 4), and the warp that aligns the views for it."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.vision import to_map, to_tokens


class Sief(nn.Module):
    def __init__(self, width: int, sf: int) -> None:
        super().__init__()
        self.squeeze = nn.Linear(2 * width, 2 * width // sf, bias=False)
        self.expand = nn.Linear(2 * width // sf, 2 * width, bias=False)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        for_left, for_right = self.expand(self.squeeze(torch.cat([left, right], -1)).relu()).sigmoid().chunk(2, -1)
        # A softmax over two views is the sigmoid of their difference.
        return right + (for_left - for_right).sigmoid() * (left - right)


class Concatenation(nn.Module):
    """The paper's ablation of SIEF."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.merge = nn.Linear(2 * width, width)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        return self.merge(torch.cat([left, right], -1))


def warp_right(left: Tensor, right: Tensor, disparity: Tensor, patch: int) -> Tensor:
    """For each left token, the right view's token that shows the same thing, or itself where there is none.

    Both are B×(1+N)×C on one grid. `disparity` is B×1×H×W pixels, 0 where unknown.
    """
    known = F.avg_pool2d((disparity > 0).float(), patch)
    mean = F.avg_pool2d(disparity, patch) / known.clamp(min=1e-3)
    rows, columns = mean.shape[2:]
    place = torch.arange(columns, device=mean.device) - mean / patch
    # A token is hidden in the right view if one further right lands well to its left.
    later = torch.ones(columns, columns, dtype=torch.bool, device=mean.device).triu(1)
    hidden = (later & (known[..., None, :] > 0.5) & (place[..., None, :] < place[..., None] - 0.5)).any(-1)
    seen = (known > 0.5) & (place > -0.5) & (place < columns - 0.5) & ~hidden
    weights = (1 - (place.clamp(0, columns - 1)[..., None] - torch.arange(columns, device=mean.device)).abs()).relu()
    warped = (weights[:, 0].to(right.dtype) @ right[:, 1:].unflatten(1, (rows, columns))).flatten(1, 2)
    return torch.cat([right[:, :1], torch.where(to_tokens(seen), warped, left[:, 1:].to(warped.dtype))], 1)


def resample_tap(tap: Tensor, rows: int, grid: tuple[int, int]) -> Tensor:
    """The tokens of a view that was encoded small, on the left view's grid."""
    return torch.cat([tap[:, :1], to_tokens(F.interpolate(to_map(tap[:, 1:], rows), grid, mode="bilinear"))], 1)
