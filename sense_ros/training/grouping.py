"""The loss of the head's groups, against every mask that there is, named or not."""

import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.models.sense.grouped import GroupedHead, GroupedScene
from sense_ros.training.batches import Batch
from sense_ros.training.losses import dice

LEAST_COVER = 0.35  # of a token, by the mask that it belongs to
OUTLINED_GROUPS = 12  # of each crop, which are also judged at the head's stride


def grouping_losses(head: GroupedHead, scene: GroupedScene, batch: Batch) -> dict[str, Tensor]:
    """A token's whole is the smallest whole mask that covers it, and its part the smallest mask of any kind."""
    assert scene.groups is not None
    masks, count = torch.cat([batch.masks, batch.pieces], 1), scene.groups.shape[-1]
    is_whole = torch.cat([batch.tensors["whole_regions"], batch.tensors["whole_pieces"]], 1)
    is_part = F.pad(~batch.tensors["is_void"], (0, batch.pieces.shape[1]), value=True) & batch.tensors["has_parts"]
    cover = F.avg_pool2d(masks, head.config.cell).flatten(2)
    areas = cover.sum(2, keepdim=True)
    fits = torch.stack([is_part, is_whole], 1)[..., None] & (cover > LEAST_COVER)[:, None]
    size, owner = torch.where(fits, areas[:, None], torch.inf).min(2)
    size, owner, logits = size.flatten(1), owner.flatten(1), scene.groups.flatten(1, 2)
    # Small masks have few tokens to speak for them.
    share = size.clamp(min=1) ** -0.5
    truth = cover.gather(1, owner[..., None].expand(-1, -1, count))
    losses = {"groups": (share * _wrong(logits, truth, 0.5)).sum() / share.sum().clamp(min=1e-3)}
    picks = (share / torch.empty_like(share).exponential_()).topk(min(OUTLINED_GROUPS, share.shape[1])).indices
    rows = torch.arange(len(picks), device=picks.device)[:, None]
    fine = head.spread(scene, logits[rows, picks]).flatten(2)
    known = share[rows, picks] > 0
    wrong = _wrong(fine, masks[rows, owner[rows, picks]].flatten(2), head.config.cell**2 / 2)
    return losses | {"outlines": (known * wrong).sum() / known.sum().clamp(min=1)}


def _wrong(logits: Tensor, truth: Tensor, smoothing: float) -> Tensor:
    missed = F.binary_cross_entropy_with_logits(logits, truth, reduction="none").mean(-1)
    return 4 * missed + dice(logits, truth, logits.new_ones(()), smoothing)
