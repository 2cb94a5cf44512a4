"""Mask losses, over the last axis. `weight` is 0 on pixels of which nothing is known."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import sigmoid_focal_loss


def dice(logits: Tensor, truth: Tensor, weight: Tensor, smoothing: float) -> Tensor:
    """Per query; 0 for an absent word."""
    found, truth = logits.sigmoid() * weight, truth * weight
    overlap = (2 * (found * truth).sum(-1) + smoothing) / (found.square().sum(-1) + truth.square().sum(-1) + smoothing)
    return (1 - overlap) * (truth.sum(-1) > 0)


def present_dice(logits: Tensor, truth: Tensor, weight: Tensor, smoothing: float) -> Tensor:
    """The mean over the words that fill more than `smoothing` pixels."""
    present = truth.sum(-1) > smoothing
    return dice(logits[present], truth[present], weight[present], smoothing).sum() / present.sum().clamp(min=1)


def peaks(logits: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """A present word must be found somewhere, and an absent one nowhere, however small the place."""
    is_present = truth.amax(-1) > 0.5
    counted = torch.where(is_present[..., None], truth > 0.5, (weight > 0.5) & (truth == 0))
    peak = logits.masked_fill(~counted, -30).amax(-1)
    return F.binary_cross_entropy_with_logits(peak, is_present.float())


def focal(logits: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """Per query."""
    return (sigmoid_focal_loss(logits, truth, alpha=-1) * weight).mean(-1)


def ranking(logits: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """For B × words × pixels: a right word must outscore all wrong ones. Small regions count nearly as much."""
    wrong = (logits + (weight * (truth < 0.01) + 1e-9).log()).logsumexp(1, keepdim=True)
    share = truth.square() * (truth.sum(2, keepdim=True) + 1) ** -0.75
    return (share * F.softplus(wrong - logits)).sum() / share.sum().clamp(min=1e-3)
