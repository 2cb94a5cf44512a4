"""A correction to the prior that is computed once for all queries."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sense_ros.models.backbone import Backbone
from sense_ros.models.shared.blocks import Attention, Block, Convolution, projection, zeroed

HEAD_WIDTH = 64


class Adapter(nn.Module):
    def __init__(self, backbone: Backbone, width: int, depth: int = 1) -> None:
        super().__init__()
        self.taps = nn.ModuleList(projection(tap, width) for tap in backbone.tap_widths)
        self.dense = projection(backbone.embedding_width, width)
        self.dropout = nn.Dropout(0.1)
        heads = max(1, width // HEAD_WIDTH)
        mixers = [mixer for _ in range(depth) for mixer in (Convolution(width), Attention(width, heads))]
        self.blocks = nn.ModuleList(Block(mixer, width, 2 * width, pre_norm=True) for mixer in mixers)
        self.norm = nn.LayerNorm(width)
        self.word = zeroed(nn.Linear(backbone.embedding_width, width))

    def see(self, taps: Sequence[Tensor], dense: Tensor, rows: int) -> Tensor:
        """B×N×width context."""
        tokens = self.dense(dense)
        for project, tap in zip(self.taps, taps, strict=True):
            tokens = tokens + project(tap)[:, 1:]
        tokens = self.dropout(tokens)
        for block in self.blocks:
            tokens = block(tokens, rows)
        return self.norm(tokens)

    def forward(self, context: Tensor, centred_text: Tensor) -> Tensor:
        """B×Q×N change of log-odds."""
        return torch.matmul(self.word(4 * centred_text), context.transpose(1, 2)).float()

    def shift(self, context: Tensor) -> Tensor:
        """B×N×D: the same change, as a move of each token in the text's space."""
        return 4 * context @ self.word.weight
