"""Which tokens belong together. It knows no word, so it serves new ones."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.shared.blocks import zeroed

PART, WHOLE = 0, 1  # a shirt, and the person who wears it
GROUPS = 2
LEVELS = 1 + GROUPS  # the token alone comes first
KEY_WIDTH = 48
SHARPNESS = 16.0
MOST_CHANGE = 1.5


class Grouping(nn.Module):
    def __init__(self, context_width: int) -> None:
        super().__init__()
        self.keys = nn.Linear(context_width, GROUPS * KEY_WIDTH)
        self.judge = zeroed(nn.Linear(context_width, GROUPS * 3))
        self.mix = zeroed(nn.Linear(context_width, LEVELS * (LEVELS + 1)))

    def forward(self, context: Tensor, dense: Tensor, rows: int) -> tuple[Tensor, Tensor]:
        """B×GROUPS×N×N logits of each token's groups, and B×(LEVELS·N)×D embeddings, level after level."""
        keys = F.normalize(self.keys(context).float().unflatten(-1, (GROUPS, -1)).transpose(1, 2), dim=-1)
        bar, falloff, trust = self.judge(context).float().unflatten(-1, (3, GROUPS, 1)).permute(2, 0, 3, 1, 4)
        with full_precision(context.device):
            likeness = SHARPNESS * (keys @ keys.transpose(2, 3) - 0.7)
        groups = likeness + bar - F.softplus(falloff - 2) * _distances(rows, dense.shape[1] // rows, dense.device)
        weights = groups.sigmoid().square() * trust.transpose(2, 3).softmax(-1)
        part, whole = (weights / (weights.sum(-1, keepdim=True) + 1e-20))[:, :, None].unbind(1)
        # A token echoes its surroundings, so a level may take away some of a wider one, or of the whole window.
        change = MOST_CHANGE * (self.mix(context).float().unflatten(-1, (LEVELS, -1)) / 2).tanh()
        shares = change - change.mean(-1, keepdim=True) + torch.eye(LEVELS, LEVELS + 1, device=dense.device)
        of_self, of_part, of_whole, of_all = shares.transpose(1, 2).split(1, -1)
        itself = torch.eye(dense.shape[1], device=dense.device)
        mixing = (of_all / dense.shape[1]).addcmul(of_self, itself).addcmul(of_part, part).addcmul(of_whole, whole)
        return groups, mixing.flatten(1, 2) @ F.normalize(dense.float(), dim=-1)


def _distances(rows: int, columns: int, device: torch.device) -> Tensor:
    down, across = (torch.arange(count, device=device, dtype=torch.float32) for count in (rows, columns))
    down, across = ((places[:, None] - places).square() for places in (down, across))
    return (down[:, None, :, None] + across[None, :, None, :]).flatten(2).flatten(0, 1).sqrt()
