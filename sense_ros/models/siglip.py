"""SigLIP 2's two towers."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.errors import SenseError
from sense_ros.models.text import TextEncoder
from sense_ros.models.vision import Features, ImageEncoder, to_map, to_tokens, with_mean

CONTEXT = 64


class SiglipEncoder(ImageEncoder):
    """A token's dense embedding is what the attention pool makes of it alone."""

    def __init__(self, visual: Any, *more: Any) -> None:
        super().__init__(visual.trunk, *more)
        pool, width = self.visual.attn_pool, self.visual.embed_dim
        self.projection = nn.Linear(width, width, device="meta")
        self.projection.weight = nn.Parameter(pool.proj.weight @ pool.kv.weight[width:], requires_grad=False)
        self.projection.bias = nn.Parameter(pool.proj(pool.kv.bias[width:]), requires_grad=False)

    @property
    def layers(self) -> Any:
        return self.visual.blocks

    def forward(self, pixels: Tensor) -> Features:
        patches = self.visual.patch_embed.proj(self.normalised(pixels))
        learnt = to_map(self.visual.pos_embed, self.visual.patch_embed.grid_size[0])
        positions = F.interpolate(learnt.float(), patches.shape[2:], mode="bilinear").to(patches.dtype)
        tokens, taps = to_tokens(patches + positions), []
        for index, layer in enumerate(self.layers):
            tokens = layer(tokens)
            if index in self.blocks:
                taps.append(with_mean(tokens))
        pool, dense = self.visual.attn_pool, self.projection(self.visual.norm(tokens))
        return Features(taps[0], taps[1], taps[2], dense + pool.mlp(pool.norm(dense)))


class SiglipText(TextEncoder):
    """The tower takes a gigabyte, so it is mapped into memory, on the CPU, only while there are new words."""

    templates = ("a photo of a {}",)

    def __init__(self, load_tower: Callable[[], Any], tokenizer_file: str, identity: str) -> None:
        super().__init__(identity)
        self._load_tower, self._tokenizer_file = functools.cache(load_tower), tokenizer_file

    @functools.cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(self._tokenizer_file)
        tokenizer.encode_special_tokens = True
        return tokenizer

    def check(self, phrase: str) -> None:
        if not _plain(phrase):
            raise SenseError(f"SigLIP cannot read {phrase!r:.50} as words")
        # No token is shorter than a byte, and the tokenizer takes seconds to load.
        if len(self._sentence(phrase).encode()) >= CONTEXT and (count := len(self._tokens(phrase))) > CONTEXT:
            raise SenseError(f"{phrase!r:.50}... is {count} tokens long in its prompt; SigLIP's limit is {CONTEXT}")

    def _first_met(self, phrases: Sequence[str]) -> Tensor:
        return self.stored(phrases)

    def _computed(self, phrases: Sequence[str]) -> Tensor:
        try:
            return super()._computed(phrases)
        finally:
            self._load_tower.cache_clear()

    def _encode(self, phrases: Sequence[str]) -> Tensor:
        padded = [[*tokens, *[0] * (CONTEXT - len(tokens))] for tokens in map(self._tokens, phrases)]
        return F.normalize(self._load_tower()(torch.tensor(padded)), dim=-1)[:, None].repeat(1, 2, 1)

    def _tokens(self, phrase: str) -> list[int]:
        return list(self.tokenizer.encode(self._sentence(phrase)).ids)

    def _sentence(self, phrase: str) -> str:
        return self.templates[0].format(_plain(phrase))


def _plain(phrase: str) -> str:
    """In lower case and without punctuation, as the tower was trained."""
    from open_clip.tokenizer import canonicalize_text

    return str(canonicalize_text(phrase))
