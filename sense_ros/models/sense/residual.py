"""The paper's head as a residual on CLIP's own dense answer."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.sense.head import Glance, SenseHead, SenseScene
from sense_ros.models.shared.adapter import Adapter
from sense_ros.models.shared.blocks import zeroed
from sense_ros.models.shared.detail import Detail
from sense_ros.models.shared.pooling import Pooled, Pooling
from sense_ros.models.shared.prior import MAPS, Evidence, Prior, log_odds_against, weigh
from sense_ros.models.text import PROMPTED
from sense_ros.models.vision import Features

ADAPTER_MAPS = 4
# Cosines between two texts.
SYNONYM, TRAINED = 0.96, 0.98


@dataclass
class ResidualScene(SenseScene):
    context: Tensor | None = None
    pooled: Pooled | None = None
    rivals: Evidence | None = None  # the trained words


class ResidualHead(SenseHead):
    prior: Prior

    def __init__(self, config: SenseConfig, background: Tensor | None) -> None:
        super().__init__(config, background, hints=MAPS + ADAPTER_MAPS * bool(config.adapter_width))
        self.adapter = Adapter(config.tower, config.adapter_width) if config.adapter_width else None
        self.pooling = Pooling(config.adapter_width) if config.adapter_width else None
        self.detail = Detail(config.adapter_width, config.detail_width) if config.detail_width else None
        self.token_logit = zeroed(nn.Linear(config.width, 1)) if self.detail else None
        zeroed(self.sdaf.out if self.sdaf else self.upsampler[-1])

    def see(self, pixels: Tensor, features: Features, disparity: Tensor) -> ResidualScene:
        scene = ResidualScene(pixels.shape[2] // self.config.patch, self.prior.see(features.dense))
        if not self.config.residual_scale:
            return scene
        scene.skips, fine = self.decoder.reduce(features[:3]), None
        if self.adapter and self.pooling:
            scene.context = self.adapter.see(features[:3], features.dense, scene.rows)
            scene.pooled = self.pooling(scene.context, features.dense, self.prior)
            if self.config.veto and not self.training:
                scene.rivals = weigh(scene.pooled.evidence.embedding, self.trained_words)
            if self.detail:
                fine, scene.pixel_weights = self.detail.see(pixels, scene.context, scene.rows)
        scene.folded = self.sdaf.fold(disparity, fine) if self.sdaf else None
        return scene

    def glance(self, scene: Any, prompted: Tensor) -> Glance:
        log_odds, scores = self.prior(scene.evidence, prompted)
        if self.adapter is None or scene.pooled is None:
            return Glance(log_odds, scores, log_odds, torch.zeros_like(log_odds))
        change = self.adapter(scene.context, prompted - self.prior.background.mean(0))
        return Glance(log_odds, scores, scene.pooled.log_odds(self.prior, prompted), change)

    def forward(self, scene: Any, text: Tensor, familiar: Tensor | None = None) -> Tensor:
        """Training sets `familiar` itself."""
        config, prompted = self.config, text[:, :, PROMPTED]
        log_odds, scores, pooled, change = self.glance(scene, prompted)
        coarse = config.prior_scale * log_odds + config.prior_bias
        if not config.residual_scale:
            return self.spread(scene, coarse)
        maps = Prior.maps(scene.evidence, log_odds, scores)
        if self.adapter:
            familiar = self.familiarity(prompted) if familiar is None else familiar
            adapted = pooled + familiar * change
            change = adapted - log_odds
            maps += [pooled / 4, adapted / 4, adapted.sigmoid(), familiar.expand_as(change)]
            text = familiar[..., None] * (text - self.prior.background.mean(0))
        tokens = self.decoder(scene.skips, text, torch.stack(maps, -1), scene.rows)
        if self.token_logit:
            change = change + 4 * self.token_logit(tokens)[..., 0]
        coarse = coarse + config.residual_scale * change
        if config.veto and scene.rivals:
            coarse = coarse + self._veto(scene.rivals, prompted, *config.veto)
        return self.spread(scene, coarse) + self.upsampled(scene, tokens)

    def _veto(self, rivals: Evidence, prompted: Tensor, margin: float, gain: float) -> Tensor:
        """A new word loses the tokens that a trained word fits far better: a vest is not a jacket."""
        with full_precision(prompted.device):
            likeness = prompted @ self.trained_words.T
            is_new = ((TRAINED - likeness.amax(-1, keepdim=True)) / (TRAINED - SYNONYM)).clamp(0, 1)
            log_odds = log_odds_against(rivals, prompted @ rivals.embedding, likeness < SYNONYM)
            return is_new * gain * (log_odds + margin).clamp(max=0)
