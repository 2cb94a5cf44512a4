"""The ZegCLIP base: each word reads the patch tokens of frozen CLIP, and is then matched with each of them."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devlmatch.config import DevlConfig
from sense_ros.models.devlmatch.matching import NodeProjections
from sense_ros.models.shared.adapter import Adapter
from sense_ros.models.shared.blocks import zeroed
from sense_ros.models.shared.detail import Detail
from sense_ros.models.shared.head import Head, Scene
from sense_ros.models.shared.pooling import Pooled, Pooling
from sense_ros.models.shared.prior import TEMPERATURE
from sense_ros.models.text import PROMPTED
from sense_ros.models.vision import Features

HEAD_WIDTH = 32


@dataclass(kw_only=True)
class Patches(Scene):
    context: Tensor  # B×N×width
    unit: Tensor  # B×N×D
    pooled: Pooled | None = None


class Reader(nn.Module):
    """A decoder layer without self-attention, so that a word's mask does not depend on the other words."""

    def __init__(self, width: int, feed_forward: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.key_value, self.out = nn.Linear(width, 2 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, feed_forward), nn.ReLU(inplace=True), nn.Linear(feed_forward, width)
        )

    def forward(self, words: Tensor, context: Tensor) -> Tensor:
        parts = (self.query(words), *self.key_value(context).chunk(2, -1))
        queries, keys, values = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        words = words + self.out(F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2))
        return words + self.mlp(words)


class ZegClip(Head):
    """An adapter on CLIP's outputs takes the place of ZegCLIP's prompt tuning, so that features can be cached."""

    config: DevlConfig

    def __init__(self, config: DevlConfig, background: Tensor | None) -> None:
        super().__init__(config, background, keeps_words=False)
        backbone, width = config.tower, config.width
        self.adapter = Adapter(backbone, width)
        self.pooling = Pooling(width) if config.prior else None
        self.detail = Detail(width, config.detail_width) if config.detail_width else None
        self.descriptor = nn.Linear(2 * backbone.embedding_width, width)
        self.readers = nn.ModuleList(Reader(width, config.feed_forward) for _ in range(config.layers))
        self.match = nn.Sequential(nn.LayerNorm(width), zeroed(nn.Linear(width, width)))
        self.nodes = NodeProjections(backbone.embedding_width, config.channel_groups)

    def see(self, pixels: Tensor, features: Features, disparity: Tensor) -> Patches:
        rows = pixels.shape[2] // self.config.patch
        context = self.adapter.see(features[:3], features.dense, rows)
        scene = Patches(rows, context=context, unit=F.normalize(features.dense.float(), dim=-1))
        if self.prior and self.pooling:
            scene.pooled = self.pooling(context, features.dense, self.prior)
            scene.evidence = scene.pooled.evidence
        if self.detail:
            scene.pixel_weights = self.detail.see(pixels, context, rows)[1]
        return scene

    def forward(self, scene: Patches, text: Tensor) -> Tensor:
        under, own = self.token_logits(scene, text[:, :, PROMPTED])
        return self.spread(scene, self.config.prior_scale * under + self.config.residual_scale * own)

    def token_logits(self, scene: Patches, text: Tensor) -> tuple[Tensor, Tensor]:
        """The pooled prior's logits and the matched ones, B×Q×N each."""
        centred = text - self.prior.background.mean(0) if self.prior else text
        # The relationship descriptor: a word, and its product with the whole image.
        related = text * F.normalize(scene.unit.mean(1, keepdim=True), dim=-1)
        words = self.descriptor(torch.cat([TEMPERATURE * related, 4 * centred.expand_as(related)], -1))
        for reader in self.readers:
            words = reader(words, scene.context)
        matched = (self.match(words) @ scene.context.transpose(1, 2)).float() / self.config.width**0.5
        own = matched + self.adapter(scene.context, centred)
        return scene.pooled.log_odds(self.prior, text) if self.prior and scene.pooled else torch.zeros_like(own), own

    def embeddings(self, scene: Patches) -> Tensor:
        """B×N×D patch tokens in the text's space, as the adapter has moved them: the source of the graphs' nodes."""
        start = scene.pooled.evidence.embedding.transpose(1, 2) / TEMPERATURE if scene.pooled else scene.unit
        return start + self.adapter.shift(scene.context) / TEMPERATURE
