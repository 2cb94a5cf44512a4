"""SENSE as the paper has it: SIEF fuses the views, a FiLM decoder answers each query, and SDAF upsamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.sense.decoder import Decoder
from sense_ros.models.sense.sdaf import Folded, Sdaf
from sense_ros.models.sense.sief import Concatenation, Sief, warp_right
from sense_ros.models.shared.head import Head, Scene
from sense_ros.models.vision import Features, to_map


@dataclass
class SenseScene(Scene):
    skips: Sequence[Tensor] = ()
    folded: Folded | None = None


class Glance(NamedTuple):
    """What a head with a prior knows of a query before the decoder: B×Q×N each, and cheap."""

    log_odds: Tensor
    scores: Tensor
    pooled: Tensor  # log-odds
    change: Tensor  # to the pooled log-odds, by what the adapter has learnt of the word


class SenseHead(Head):
    config: SenseConfig

    def __init__(self, config: SenseConfig, background: Tensor | None = None, hints: int = 0) -> None:
        """`hints` is the number of maps that the decoder takes with each query. The paper's takes none."""
        super().__init__(config, background, keeps_words=bool(config.familiarity))
        self.fusions = nn.ModuleList(
            Sief(width, config.sf) if config.fusion == "sief" else Concatenation(width)
            for width in config.tower.tap_widths
            if config.fusion != "none"
        )
        self.decoder = Decoder(config, hints)
        self.sdaf = Sdaf(config) if config.sdaf_scales else None
        self.upsampler = nn.Sequential() if self.sdaf else _upsampler(config)

    def fuse(self, left: Features, right: Sequence[Tensor] | None, disparity: Tensor) -> Features:
        # SIEF's weights sum to one, so of a view and itself it gives that view.
        if not self.fusions or (right is None and self.config.fusion == "sief"):
            return left
        taps = left[:3]
        if right is not None and self.config.warp:
            right = [warp_right(*views, disparity, self.config.patch) for views in zip(taps, right, strict=True)]
        early, middle, late = (fuse(*views) for fuse, *views in zip(self.fusions, taps, right or taps, strict=True))
        return Features(early, middle, late, left.dense)

    def see(self, pixels: Tensor, features: Features, disparity: Tensor) -> SenseScene:
        skips, folded = self.decoder.reduce(features[:3]), self.sdaf.fold(disparity, None) if self.sdaf else None
        return SenseScene(pixels.shape[2] // self.config.patch, skips=skips, folded=folded)

    def glance(self, scene: Any, prompted: Tensor) -> Glance | None:
        return None

    def familiarity(self, prompted: Tensor) -> Tensor:
        """B×Q×1, from 0 for a word far from every trained one to 1 for a trained word."""
        if not self.config.familiarity:
            return torch.ones_like(prompted[..., :1])
        low, high = self.config.familiarity
        with full_precision(prompted.device):
            nearest = (self.remembered(prompted) @ self.trained_words.T).amax(-1, keepdim=True)
        return ((nearest - low) / (high - low)).clamp(0, 1)

    def forward(self, scene: SenseScene, text: Tensor) -> Tensor:
        return self.upsampled(scene, self.decoder(scene.skips, text, None, scene.rows))

    def upsampled(self, scene: SenseScene, tokens: Tensor) -> Tensor:
        if self.sdaf:
            return self.config.residual_scale * self.sdaf(scene.folded, tokens, scene.rows).float()
        logits = self.upsampler(to_map(tokens.flatten(0, 1), scene.rows))
        return self.config.residual_scale * logits[:, 0].unflatten(0, (tokens.shape[0], -1)).float()


def _upsampler(config: SenseConfig) -> nn.Sequential:
    """CLIPSeg's two ways from tokens to pixels."""
    width, side = config.width, config.cell
    if config.upsampler == "linear":
        return nn.Sequential(nn.ConvTranspose2d(width, 1, side, stride=side))
    return nn.Sequential(
        nn.Conv2d(width, width, 3, padding=1),
        nn.ReLU(),
        nn.ConvTranspose2d(width, width // 2, 4, stride=4),
        nn.ReLU(),
        nn.ConvTranspose2d(width // 2, 1, side // 4, stride=side // 4),
    )
