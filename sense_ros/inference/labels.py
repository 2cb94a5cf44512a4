"""From each query's coarse logits to one label image at full size."""

import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.arrays import Shape

# A query that trails the leader by more than this everywhere wins nowhere after refinement either.
MARGIN = 2.0
CHUNK_VALUES = 1 << 24


def contenders(logits: Tensor) -> Tensor:
    """The indices of the queries that are worth refining and upsampling."""
    bar = logits.amax(0) - MARGIN
    return torch.cat([(part - bar).flatten(1).amax(1) >= 0 for part in logits.split(16)]).nonzero()[:, 0]


def winners(logits: Tensor, shape: Shape) -> tuple[Tensor, Tensor]:
    """The index and value of the highest of Q×h×w logits after bilinear upsampling to `shape`.

    Between four coarse pixels with one winner that winner holds, so all queries are interpolated only along borders.
    """
    cells = logits.permute(1, 2, 0).contiguous()
    best, index = cells.max(-1)
    value = F.interpolate(best[None, None], shape, mode="bilinear")[0, 0]
    if len(logits) == 1:
        return torch.zeros(shape, dtype=torch.int16, device=logits.device), value
    index = index.short()
    below, beside = torch.cat([index[1:], index[-1:]]), torch.cat([index[:, 1:], index[:, -1:]], 1)
    agreed = (index == below) & (index == beside) & (index == torch.cat([beside[1:], beside[-1:]]))
    rows, down = _corners(shape[0], best.shape[0], (0, 0, 1, 1), logits.device)
    columns, across = _corners(shape[1], best.shape[1], (0, 1, 0, 1), logits.device)
    label = torch.where(agreed, index, -1).index_select(1, columns[:, 0]).index_select(0, rows[:, 0])
    for border in (label < 0).nonzero().split(max(1, CHUNK_VALUES // len(logits))):
        if len(border):
            y, x = border.T.contiguous()
            corners = rows.index_select(0, y).mul_(best.shape[1]).add_(columns.index_select(0, x))
            weights = down.index_select(0, y).mul_(across.index_select(0, x))
            # A weighted sum of rows, several times faster than grid_sample.
            mixed = F.embedding_bag(corners, cells.flatten(0, 1), mode="sum", per_sample_weights=weights)
            value[y, x], exact = mixed.max(-1)
            label[y, x] = exact.short()
    return label, value


def _corners(fine: int, coarse: int, steps: tuple[int, ...], device: torch.device) -> tuple[Tensor, Tensor]:
    """Along one axis, each fine pixel's four coarse neighbours and their weights. `steps` marks the farther ones."""
    place = ((torch.arange(fine, device=device)[:, None] + 0.5) * (coarse / fine) - 0.5).clamp(min=0)
    is_far = torch.tensor(steps, device=device)
    return (place.int() + is_far.int()).clamp(max=coarse - 1), (1 - is_far - place.frac()).abs()
