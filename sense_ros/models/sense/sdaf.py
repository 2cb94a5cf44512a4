"""Semantic Disparity Attention Fusion: disparity gates the decoder's features on their way up to pixels."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.shared.cells import from_cells, to_cells
from sense_ros.models.vision import to_map, to_tokens

DISPARITY_RANGE = 192.0


class Folded(NamedTuple):
    """SDAF for one batch of windows, as an affine map from a token's features to its pixels' logits."""

    token_gate: Tensor  # B×N×1×width, or a scalar
    kernel: Tensor  # B×N×pixels×width, or pixels×width where only the token grid is gated
    bias: Tensor


class Sdaf(nn.Module):
    def __init__(self, config: SenseConfig) -> None:
        super().__init__()
        self.patch, self.side, self.stride = config.patch, config.cell, config.stride
        hidden = max(8, config.sdaf_width // 2)
        self.gates = nn.ModuleDict(
            {
                str(scale): nn.Sequential(
                    nn.Conv2d(1, hidden, 3, padding=1),
                    nn.ReLU(inplace=True),
                    nn.Conv2d(hidden, config.width if scale == self.patch else config.sdaf_width, 3, padding=1),
                )
                for scale in config.sdaf_scales
            }
        )
        self.detail_gate = nn.Conv2d(config.detail_width, config.sdaf_width, 1) if config.detail_width else None
        self.up = nn.ConvTranspose2d(config.width, config.sdaf_width, self.side, stride=self.side)
        self.out = nn.Conv2d(config.sdaf_width, 1, 1)

    def fold(self, disparity: Tensor, detail: Tensor | None) -> Folded:
        """No gate depends on the query, so the gates, the transposed convolution and the 1×1 become one kernel."""
        token_gate, pixel_gate = self._gates(disparity, detail)
        up, out = self.up.weight.flatten(2), self.out.weight.flatten()
        assert self.up.bias is not None and self.out.bias is not None
        if pixel_gate is None:
            kernel, bias = torch.einsum("icp,c->pi", up, out), (self.up.bias * out).sum()
        else:
            mixing = to_cells(pixel_gate, self.side) * out.to(pixel_gate.dtype)
            kernel, bias = torch.einsum("bnpc,icp->bnpi", mixing, up), mixing @ self.up.bias[:, None]
        gate = up.new_ones(()) if token_gate is None else to_tokens(token_gate)[:, :, None]
        return Folded(gate, kernel, bias + self.out.bias)

    def forward(self, folded: Folded, tokens: Tensor, rows: int) -> Tensor:
        """B×Q×N×width to B×Q×H×W logits, at the stride."""
        gated = tokens.transpose(1, 2) * folded.token_gate
        return from_cells(folded.kernel @ gated.transpose(2, 3) + folded.bias, rows, self.side)

    def plain(self, disparity: Tensor, detail: Tensor | None, tokens: Tensor, rows: int) -> Tensor:
        """As the paper draws it, for one query (B×N×width): the reference that the folded form must equal."""
        token_gate, pixel_gate = self._gates(disparity, detail)
        maps = self.up(to_map(tokens, rows) * (1 if token_gate is None else token_gate))
        return self.out(maps * (1 if pixel_gate is None else pixel_gate))

    def _gates(self, disparity: Tensor, detail: Tensor | None) -> tuple[Tensor | None, Tensor | None]:
        token_gate = None
        pixel_gate = self.detail_gate(detail) if self.detail_gate is not None else None
        for name, network in self.gates.items():
            scale = int(name)
            small = F.interpolate(disparity, scale_factor=1 / scale, mode="bicubic") if scale > 1 else disparity
            gate = network(small / DISPARITY_RANGE).sigmoid()
            if scale == self.patch:
                token_gate = gate
                continue
            if scale > self.stride:
                gate = F.interpolate(gate, scale_factor=scale // self.stride)
            pixel_gate = gate if pixel_gate is None else pixel_gate * gate
        return token_gate, pixel_gate
