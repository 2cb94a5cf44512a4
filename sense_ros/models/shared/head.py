"""What inference and training ask of any trained part: `fuse` and `see` once a window, `forward` once a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import torch
import torch.nn.functional as F
from pydantic import Field, model_validator
from torch import Tensor, nn

from sense_ros.models.backbone import BACKBONES, Backbone
from sense_ros.models.shared.detail import Detail
from sense_ros.models.shared.prior import Evidence, Prior
from sense_ros.models.vision import Features, to_map
from sense_ros.schema import Schema


class HeadConfig(Schema):
    model: ClassVar[str]

    backbone: Literal["siglip2-b16", "vit-b16", "resnet50"] = "vit-b16"
    normalisation: Literal["clip", "imagenet", "siglip"] = "clip"
    blocks: tuple[int, int, int] = (3, 7, 9)
    window: int = Field(352, ge=64, le=1024, multiple_of=16)
    stride: Literal[1, 4] = 1

    prior: bool = False
    warp: bool = False
    refine_disparity: bool = False
    # The output is prior_scale × the prior + residual_scale × the head's own logits.
    prior_scale: float = Field(1.0, ge=0, le=4)
    residual_scale: float = Field(1.0, ge=0, le=4)
    # A close-up's weight beside the first pass. It takes a head that was trained on close-ups; 0 leaves them out.
    second_look: float = Field(0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _rising_blocks(self) -> "HeadConfig":
        if not 0 <= self.blocks[0] < self.blocks[1] < self.blocks[2] <= 11:
            raise ValueError("blocks must rise, from 0 to 11")
        return self

    @property
    def tower(self) -> Backbone:
        return BACKBONES[self.backbone]

    @property
    def patch(self) -> int:
        return self.tower.patch

    @property
    def cell(self) -> int:
        """A token's side in logits."""
        return self.patch // self.stride

    @property
    def reads_right(self) -> bool:
        return False

    @property
    def reads_taps(self) -> bool:
        return True

    @property
    def reads_dense(self) -> bool:
        return self.prior

    @property
    def encoder(self) -> tuple[object, ...]:
        """All that the backbone's features depend on."""
        if not (self.reads_taps or self.reads_dense):
            return ()
        return self.tower.identity, self.normalisation, self.blocks, self.reads_dense

    @property
    def has_int8(self) -> bool:
        return bool(self.encoder) and self.tower.has_int8

    @property
    def bytes_a_token(self) -> tuple[int, int]:
        """About how much memory `see` takes, and `forward` for each query."""
        return 0, 64 * self.cell**2


@dataclass
class Scene:
    """What a head knows of a batch of windows before any query."""

    rows: int
    evidence: Evidence | None = None
    pixel_weights: Tensor | None = None


class Head(nn.Module):
    trained_words: Tensor

    def __init__(self, config: HeadConfig, background: Tensor | None, keeps_words: bool) -> None:
        """`background` is the prior's K×D vocabulary, which a config with the prior needs."""
        super().__init__()
        self.config, self.prior, self.keeps_words = config, None, keeps_words
        if config.prior:
            assert background is not None
            self.prior = Prior(background)
        if keeps_words:
            self.register_buffer("trained_words", torch.zeros(1, config.tower.embedding_width))

    def remembered(self, prompted: Tensor) -> Tensor:
        """Words as `trained_words` holds them."""
        return prompted

    def fuse(self, left: Features, right: Sequence[Tensor] | None, disparity: Tensor) -> Features:
        """`right` is the right view's taps on the left's grid; `disparity` is B×1×H×W pixels, 0 where unknown."""
        return left

    def see(self, pixels: Tensor, features: Features, disparity: Tensor) -> Scene:
        raise NotImplementedError

    def forward(self, scene: Any, text: Tensor) -> Tensor:
        """B×Q×H×W logits at the config's stride, for B×Q×2×D or 1×Q×2×D text."""
        raise NotImplementedError

    def spread(self, scene: Scene, logits: Tensor) -> Tensor:
        """From B×Q×N on the token grid to the config's stride."""
        if scene.pixel_weights is not None:
            return Detail.upsample(scene.pixel_weights, logits, scene.rows)
        maps = to_map(logits.transpose(1, 2), scene.rows)
        return F.interpolate(maps, scale_factor=self.config.cell, mode="bilinear")
