"""CLIPSeg's decoder: the late tap enters first and gets FiLM, then the earlier taps are added."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.shared.blocks import Attention, Block, Convolution, projection
from sense_ros.models.text import PLAIN, PROMPTED
from sense_ros.models.vision import to_map, to_tokens


class Decoder(nn.Module):
    def __init__(self, config: SenseConfig, prior_maps: int) -> None:
        super().__init__()
        backbone, width = config.tower, config.width
        self.config = config
        self.class_tokens = int(config.mixer == "attention")
        self.reduces = nn.ModuleList(projection(tap, width, config.pre_norm) for tap in backbone.tap_widths[::-1])
        self.film_scale = nn.Linear(backbone.embedding_width, width)
        self.film_shift = nn.Linear(backbone.embedding_width, width)
        if config.prior:
            nn.init.ones_(self.film_scale.bias)
        self.prior_input = nn.Conv2d(prior_maps, width, 3, padding=1) if prior_maps else None
        self.blocks = nn.ModuleList(
            Block(
                Attention(width, config.heads) if self.class_tokens else Convolution(width),
                width,
                config.feed_forward,
                config.pre_norm,
            )
            for _ in self.reduces
        )
        self.norm = nn.LayerNorm(width) if config.pre_norm else nn.Identity()

    def reduce(self, taps: Sequence[Tensor]) -> list[Tensor]:
        """The part that no query changes."""
        return [reduce(tap)[:, 1 - self.class_tokens :] for reduce, tap in zip(self.reduces, taps[::-1], strict=True)]

    def forward(self, skips: Sequence[Tensor], text: Tensor, maps: Tensor | None, rows: int) -> Tensor:
        """B×Q×N×width, from B×Q×2×D text and the prior's B×Q×N×M maps. B may be 1 for the text."""
        # The plain embedding is about ten long.
        condition = text[:, :, PLAIN] if self.config.film_text == "plain" else 10 * text[:, :, PROMPTED]
        tokens = skips[0][:, None] * self.film_scale(condition)[:, :, None] + self.film_shift(condition)[:, :, None]
        batch = (skips[0].shape[0], -1)
        if self.prior_input is not None and maps is not None:
            hints = to_tokens(self.prior_input(to_map(maps.flatten(0, 1).to(tokens.dtype), rows)))
            tokens = tokens + (F.pad(hints, (0, 0, 1, 0)) if self.class_tokens else hints).unflatten(0, batch)
        for index, block in enumerate(self.blocks):
            if index:
                tokens = tokens + skips[index][:, None]
            tokens = block(tokens.flatten(0, 1), rows).unflatten(0, batch)
        return self.norm(tokens[:, :, self.class_tokens :])
