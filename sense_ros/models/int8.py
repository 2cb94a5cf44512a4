"""A ViT's blocks with 8-bit matrix products, in the quantise-dequantise form that ONNX engines fuse."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.files import DATA
from sense_ros.models.vision import ImageEncoder, VitEncoder

PRODUCTS = ("qkv", "out", "widen", "narrow")
# How much of a channel's spread moves from the activations into the weights (as in SmoothQuant).
SMOOTHING = 0.45
# Where a few tokens drive a product many times harder than the rest, a byte cannot hold both, and it stays wide.
MOST_ERROR = 0.06


def ranges_path(backbone: str) -> Path:
    return DATA / f"int8_{backbone}.safetensors"


class Int8Linear(nn.Module):
    shrink: Tensor
    offset: Tensor
    weight: Tensor
    weight_step: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, ranges: Tensor, levels: int) -> None:
        """`ranges` is the lowest and highest input of each channel, 2×C."""
        super().__init__()
        low, high = ranges.float()
        spread = (high - low).clamp(min=1e-2)
        step = spread**SMOOTHING / weight.abs().amax(0).clamp(min=1e-4) ** (1 - SMOOTHING)
        step *= (spread / step).max() / 255
        # Each channel sits in the middle of the byte, so that rarer values on either side still fit.
        zero = (127.5 - (low + high) / 2 / step).round()
        scaled = weight * step
        weight_step = scaled.abs().amax(1) / levels
        rounded = (scaled / weight_step[:, None]).round()
        self.register_buffer("shrink", 1 / step)
        self.register_buffer("offset", zero - 128)
        self.register_buffer("weight", rounded.T.contiguous().to(torch.int8))
        self.register_buffer("weight_step", weight_step)
        self.register_buffer("bias", bias - rounded @ self.offset * weight_step)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs * self.shrink + self.offset
        if not torch.onnx.is_in_onnx_export():
            return inputs.round().clamp(-128, 127) @ (self.weight * self.weight_step) + self.bias
        one, zero = torch.tensor(1.0), torch.tensor(128, dtype=torch.uint8)
        small = _onnx("QuantizeLinear", (inputs, one, zero), inputs, torch.uint8)
        weight = _onnx("DequantizeLinear", (self.weight, self.weight_step), self.weight, torch.float32, axis=1)
        return _onnx("DequantizeLinear", (small, one, zero), inputs, torch.float32) @ weight + self.bias


def _onnx(operator: str, inputs: tuple[Tensor, ...], like: Tensor, dtype: torch.dtype, **attributes: Any) -> Tensor:
    return torch.onnx.ops.symbolic(operator, inputs, attributes, dtype=dtype, shape=like.shape)


class SplitBlock(nn.Module):
    """An open_clip block whose four matrix products are modules that can be watched or replaced."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.heads, self.norms = block.attn.num_heads, nn.ModuleList([block.ln_1, block.ln_2])
        qkv = nn.Linear(1, 1)
        qkv.weight, qkv.bias = block.attn.in_proj_weight, block.attn.in_proj_bias
        layers = (qkv, block.attn.out_proj, block.mlp.c_fc, block.mlp.c_proj)
        self.products: Any = nn.ModuleDict(dict(zip(PRODUCTS, layers, strict=True)))

    def forward(self, tokens: Tensor) -> Tensor:
        products = self.products
        queries, keys, values = (
            products.qkv(self.norms[0](tokens)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        tokens = tokens + products.out(F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2))
        wide = products.widen(self.norms[1](tokens))
        return tokens + products.narrow(wide * (1.702 * wide).sigmoid())


def _products(encoder: ImageEncoder) -> tuple[ImageEncoder, dict[str, tuple[nn.Module, str]]]:
    """A copy that shares the weights, and by name, the module and attribute of each of its matrix products."""
    copied: Any = copy.deepcopy(encoder, {id(weight): weight for weight in encoder.parameters()})
    places: dict[str, tuple[nn.Module, str]] = {}
    layers = copied.layers
    if isinstance(copied, VitEncoder):
        for index in range(len(layers) - 1):  # the last block is read, not run
            layers[index] = SplitBlock(layers[index])
            places |= {f"{index}.{name}": (layers[index].products, name) for name in PRODUCTS}
        return copied, places
    for index, layer in enumerate(layers):
        own = (layer.attn, "qkv"), (layer.attn, "proj"), (layer.mlp, "fc1"), (layer.mlp, "fc2")
        places |= {f"{index}.{name}": place for name, place in zip(PRODUCTS, own, strict=True)}
    pool = copied.visual.attn_pool.mlp
    return copied, places | {
        "pool.out": (copied, "projection"),
        "pool.widen": (pool, "fc1"),
        "pool.narrow": (pool, "fc2"),
    }


def quantised(encoder: ImageEncoder, ranges: dict[str, Tensor], levels: int) -> ImageEncoder:
    """`levels` is the largest weight: 127, or 63 for processors whose 8-bit products saturate."""
    encoder, places = _products(encoder)
    for name, own in ranges.items():
        layer = getattr(*places[name])
        setattr(*places[name], Int8Linear(layer.weight, layer.bias, own, levels))
    return encoder


@torch.no_grad()
def measure_ranges(encoder: ImageEncoder, images: Iterable[Tensor]) -> dict[str, Tensor]:
    """For the products that a byte serves, each channel's lowest and highest input, averaged over the images."""
    encoder, places = _products(encoder)
    inputs: dict[str, Tensor] = {}
    seen: dict[str, list[Tensor]] = {name: [] for name in places}
    for name, place in places.items():
        getattr(*place).register_forward_pre_hook(lambda _, given, name=name: inputs.update({name: given[0][0]}))
    for image in images:
        encoder(image)
        for name, given in inputs.items():
            seen[name].append(torch.stack(given.aminmax(dim=0)))
    ranges = {name: torch.stack(extremes).mean(0).half() for name, extremes in seen.items()}
    return {name: own for name, own in ranges.items() if _error(getattr(*places[name]), own, inputs[name]) < MOST_ERROR}


def _error(layer: nn.Linear, ranges: Tensor, inputs: Tensor) -> float:
    """Of a usual token, as a share of how much tokens differ."""
    exact, rough = F.linear(inputs, layer.weight, layer.bias), Int8Linear(layer.weight, layer.bias, ranges, 127)(inputs)
    return float(((rough - exact).norm(dim=1) / (exact - exact.median(0).values).norm(dim=1)).median())
