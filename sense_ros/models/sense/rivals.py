"""How a word fares against several hundred everyday ones, which puts all words on one scale."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.shared.prior import TEMPERATURE, Evidence, Prior

MEANING_WIDTH = 128
# Likenesses above which a word is no rival, as training starts. Under the first, "red chair" must beat "chair";
# under the last, "vehicle" need not beat "car".
BARS = (0.92, 0.72, 0.5)
BAR_SHARPNESS = 40.0
# Training leaves out some rivals, as the right name of a thing is not always among them.
FORGOTTEN = 0.25


class Rivals(Prior):
    basis: Tensor

    def __init__(self, background: Tensor) -> None:
        super().__init__(background)
        axes = torch.linalg.svd(background - background.mean(0), full_matrices=False).Vh
        self.register_buffer("basis", axes[:MEANING_WIDTH].T.contiguous())
        self.bars = nn.Parameter(torch.tensor(BARS))

    def see(self, dense: Tensor) -> Evidence:
        """The rivals' scores may be in half precision, as their errors even out in the sum."""
        dense = dense.float()
        embedding = dense * (TEMPERATURE / (torch.linalg.vector_norm(dense, dim=-1, keepdim=True) + 1e-6))
        scores = self.background @ embedding.transpose(1, 2)
        peak = scores.detach().amax(1, keepdim=True).float()
        return Evidence(embedding.transpose(1, 2), (scores - peak).exp_(), peak, scores.mean(1, keepdim=True))

    def centred(self, text: Tensor) -> Tensor:
        return text - self.background.mean(0)

    def meaning(self, text: Tensor) -> Tensor:
        """Unit vectors on the axes along which English nouns differ. That leaves out language and wording."""
        with full_precision(text.device):
            return F.normalize(self.centred(text) @ self.basis, dim=-1)

    def forward(self, evidence: Evidence, text: Tensor) -> tuple[Tensor, Tensor]:
        """B×Q×BARS×N log-odds and B×Q×N scores, for B×Q×D or 1×Q×D unit text."""
        with full_precision(text.device):
            likeness = self.meaning(text) @ self.meaning(self.background).T
            rivals = (BAR_SHARPNESS * (self.bars[:, None] - likeness[:, :, None])).sigmoid()
            rivals = rivals * F.dropout(torch.ones_like(likeness), FORGOTTEN, self.training)[:, :, None]
            against = (rivals.flatten(1, 2) @ evidence.odds + 1e-9).log().unflatten(1, (-1, len(BARS)))
            scores = text @ evidence.embedding
            return (scores - evidence.peak)[:, :, None] - against, scores
