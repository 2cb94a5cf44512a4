"""The shipped SENSE head: tokens are grouped into regions, the backbone names those, and the paper's head refines."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.sense.grouping import LEVELS, Grouping
from sense_ros.models.sense.head import Glance, SenseHead, SenseScene
from sense_ros.models.sense.rivals import BARS, Rivals
from sense_ros.models.shared.adapter import Adapter
from sense_ros.models.shared.blocks import zeroed
from sense_ros.models.shared.detail import Detail
from sense_ros.models.text import PROMPTED
from sense_ros.models.vision import Features

MAPS = (len(BARS) + 1) * LEVELS
ANSWER_MAPS = 5
USUAL_SCORE = 8.0  # of a right word


@dataclass
class GroupedScene(SenseScene):
    context: Tensor | None = None
    groups: Tensor | None = None
    gains: Tensor | None = None  # B×1×(MAPS + 1)×N: how far each map counts at each token, and an offset


class GroupedHead(SenseHead):
    prior: Rivals

    def __init__(self, config: SenseConfig, background: Tensor | None) -> None:
        super().__init__(config, background, hints=MAPS + ANSWER_MAPS)
        self.prior = Rivals(self.prior.background)
        self.trained_words = torch.zeros(1, self.prior.basis.shape[1])
        self.adapter = Adapter(config.tower, config.adapter_width, depth=2)
        self.grouping = Grouping(config.adapter_width)
        self.detail = Detail(config.adapter_width, config.detail_width)
        self.judge = zeroed(nn.Linear(config.adapter_width, MAPS + 1))
        self.token_logit = zeroed(nn.Linear(config.width, 1))
        zeroed(self.sdaf.out if self.sdaf else self.upsampler[-1])

    def remembered(self, prompted: Tensor) -> Tensor:
        return self.prior.meaning(prompted)

    def see(self, pixels: Tensor, features: Features, disparity: Tensor) -> GroupedScene:
        rows = pixels.shape[2] // self.config.patch
        context = self.adapter.see(features[:3], features.dense, rows)
        groups, embeddings = self.grouping(context, features.dense, rows)
        fine, pixel_weights = self.detail.see(pixels, context, rows)
        folded = self.sdaf.fold(disparity, fine) if self.sdaf else None
        gains = self.judge(context).float().transpose(1, 2)[:, None]
        evidence, skips = self.prior.see(embeddings), self.decoder.reduce(features[:3])
        return GroupedScene(rows, evidence, pixel_weights, skips, folded, context, groups, gains)

    def glance(self, scene: Any, prompted: Tensor) -> Glance:
        return self._glance(scene, prompted)[0]

    def _glance(self, scene: Any, prompted: Tensor) -> tuple[Glance, Tensor]:
        """And its B×Q×MAPS×N maps, each scaled to about one."""
        log_odds, scores = self.prior(scene.evidence, prompted)
        by_level = log_odds.unflatten(3, (LEVELS, -1))
        maps = torch.cat([log_odds, scores[:, :, None] - USUAL_SCORE], 2).unflatten(3, (LEVELS, -1)).flatten(2, 3) / 4
        pooled = by_level[:, :, 1].mean(2) + (scene.gains[:, :, :-1] * maps).sum(2) + 2 * scene.gains[:, :, -1]
        change = self.adapter(scene.context, self.prior.centred(prompted))
        return Glance(by_level[:, :, -1, 1:].amax(2), scores, pooled, change), maps

    def forward(self, scene: Any, text: Tensor, familiar: Tensor | None = None) -> Tensor:
        """Training sets `familiar` itself."""
        config, prompted = self.config, text[:, :, PROMPTED]
        (_, _, pooled, change), maps = self._glance(scene, prompted)
        familiar = self.familiarity(prompted) if familiar is None else familiar
        adapted = pooled + familiar * change
        lead = adapted - adapted.amax(2, keepdim=True)
        answers = torch.stack([pooled / 8, adapted / 8, adapted.sigmoid(), lead / 8, familiar.expand_as(lead)], 2)
        with full_precision(text.device):
            condition = familiar[..., None] * self.prior.centred(text)
        tokens = self.decoder(scene.skips, condition, torch.cat([maps, answers], 2).transpose(2, 3), scene.rows)
        coarse = adapted + config.residual_scale * 4 * self.token_logit(tokens)[..., 0] + config.prior_bias
        return self.spread(scene, coarse) + self.upsampled(scene, tokens)
