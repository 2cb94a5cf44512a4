"""An image tower at any size: three blocks' tokens, and a dense embedding in the text's space."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

NEIGHBOUR_SPREAD = 50.0


class Features(NamedTuple):
    """Taps are B×(1+N)×C with the class token first; `dense` is B×N×D, not yet of unit length."""

    early: Tensor
    middle: Tensor
    late: Tensor
    dense: Tensor


def to_map(tokens: Tensor, rows: int) -> Tensor:
    return tokens.unflatten(1, (rows, -1)).permute(0, 3, 1, 2)


def to_tokens(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1).flatten(1, 2)


def with_mean(patches: Tensor) -> Tensor:
    """A tap of a tower that has no class token: the patches' mean stands in for it."""
    return torch.cat([patches.mean(1, keepdim=True), patches], 1)


class ImageEncoder(nn.Module):
    """Takes B×3×H×W in 0..1, with sides that are multiples of `patch`."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, visual: Any, patch: int, statistics: Any, blocks: Any = (), dense: bool = False) -> None:
        super().__init__()
        self.visual, self.patch, self.blocks, self.dense = visual, patch, blocks, dense
        for name, values in zip(("mean", "deviation"), statistics, strict=True):
            self.register_buffer(name, torch.tensor(values).view(3, 1, 1))

    def normalised(self, pixels: Tensor) -> Tensor:
        return ((pixels - self.mean) / self.deviation).to(self.mean.dtype)


class NoEncoder(ImageEncoder):
    """For a head that reads the pixels alone: one zero a token."""

    def forward(self, pixels: Tensor) -> Features:
        patches = 0 * to_tokens(pixels[:, :1, :: self.patch, :: self.patch])
        taps = [F.pad(patches, (0, 0, 1, 0)) for _ in range(3)]
        return Features(taps[0], taps[1], taps[2], patches)


class VitEncoder(ImageEncoder):
    @property
    def layers(self) -> Any:
        return self.visual.transformer.resblocks

    def forward(self, pixels: Tensor) -> Features:
        layers = self.layers
        tokens, taps = self._embedded(pixels), []
        for index in range(max(len(layers) - 1 if self.dense else 0, self.blocks[-1] + 1)):
            tokens = layers[index](tokens)
            if index in self.blocks:
                taps.append(tokens)
        patches = tokens[:, 1:]
        dense = self._dense(patches, pixels.shape[2] // self.patch) if self.dense else patches[..., :1]
        return Features(taps[0], taps[1], taps[2], dense)

    def _embedded(self, pixels: Tensor) -> Tensor:
        visual = self.visual
        patches = visual.conv1(self.normalised(pixels))
        learnt = to_map(visual.positional_embedding[None, 1:], visual.grid_size[0])
        positions = F.interpolate(learnt.float(), patches.shape[2:], mode="bicubic").to(patches.dtype)
        first = (visual.class_embedding + visual.positional_embedding[0]).expand(patches.shape[0], 1, -1)
        return visual.ln_pre(torch.cat([first.to(patches.dtype), to_tokens(patches + positions)], 1))

    def _dense(self, patches: Tensor, rows: int) -> Tensor:
        """The last block with key-key attention that favours neighbours, and no residual or feed-forward."""
        block = self.layers[-1]
        attention, width = block.attn, patches.shape[-1]
        projected = F.linear(block.ln_1(patches), attention.in_proj_weight[width:], attention.in_proj_bias[width:])
        keys, values = (
            part.unflatten(-1, (attention.num_heads, -1)).transpose(1, 2) for part in projected.chunk(2, -1)
        )
        down, across = (_nearness(count, patches) for count in (rows, patches.shape[1] // rows))
        bias = (down[:, None, :, None] * across[None, :, None, :]).flatten(2).flatten(0, 1)
        mixed = F.scaled_dot_product_attention(keys, keys, values, bias[None, None]).transpose(1, 2).flatten(2)
        return self.visual.ln_post(attention.out_proj(mixed)) @ self.visual.proj


def _nearness(count: int, like: Tensor) -> Tensor:
    places = torch.arange(count, device=like.device, dtype=torch.float32)
    return torch.exp(-((places[:, None] - places) ** 2) / NEIGHBOUR_SPREAD).to(like.dtype)


class ResnetEncoder(ImageEncoder):
    """The last three stages, resampled to the ViT's grid."""

    def forward(self, pixels: Tensor) -> Features:
        visual, grid = self.visual, (pixels.shape[2] // self.patch, pixels.shape[3] // self.patch)
        maps, taps = visual.layer1(visual.stem(self.normalised(pixels))), []
        for stage in (visual.layer2, visual.layer3, visual.layer4):
            maps = stage(maps)
            patches = to_tokens(F.interpolate(maps, grid, mode="bilinear"))
            taps.append(with_mean(patches))
        return Features(taps[0], taps[1], taps[2], visual.attnpool.c_proj(visual.attnpool.v_proj(patches)))
