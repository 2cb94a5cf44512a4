"""Phrases to CLIP embeddings, cached."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from sense_ros.errors import SenseError
from sense_ros.files import atomic_path, cache_folder
from sense_ros.limits import MAX_PHRASES

TEMPLATES = (
    "a photo of a {}.",
    "a photo of the {}.",
    "a close-up of a {}.",
    "a blurry photo of the {}.",
    "a photo of a small {}.",
    "a {} in the distance.",
    "there is a {} in the scene.",
)
# An embedding has two rows: the unit mean over the templates, and the bare phrase as CLIPSeg takes it.
PROMPTED, PLAIN = 0, 1
CONTEXT = 77
CACHED_PHRASES = 4 * MAX_PHRASES
BATCH = 32


class TextEncoder(nn.Module):
    def __init__(self, clip: Any, identity: str) -> None:
        from open_clip.tokenizer import SimpleTokenizer

        super().__init__()
        self.identity, self.tokenizer = identity, SimpleTokenizer()
        self.words, self.positions = clip.token_embedding, clip.positional_embedding
        self.transformer, self.norm, self.projection = clip.transformer, clip.ln_final, clip.text_projection
        self._room = CONTEXT - 2 - max(len(self.tokenizer.encode(template.format(""))) for template in TEMPLATES)
        self._cache: OrderedDict[str, Tensor] = OrderedDict()

    def check(self, phrase: str) -> None:
        if phrase in self._cache:
            return
        tokens = self.tokenizer.encode(phrase)
        # The tokenizer remembers every word that it has met.
        if len(self.tokenizer.cache) > CACHED_PHRASES:
            self.tokenizer.cache = dict(list(self.tokenizer.cache.items())[:2])
        if len(tokens) > self._room:
            raise SenseError(f"{phrase!r:.50}... is {len(tokens)} tokens long; CLIP's limit is {self._room}")
        if not tokens or max(tokens) >= self.tokenizer.sot_token_id:
            raise SenseError(f"CLIP cannot read {phrase!r:.50} as words")

    def forward(self, phrases: Sequence[str]) -> Tensor:
        """Q×2×D embeddings."""
        found = {phrase: self._cache.get(phrase) for phrase in phrases}
        new = sorted((phrase for phrase, embedding in found.items() if embedding is None), key=len)
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            self._cache.update(zip(batch, (row.clone() for row in self._encode(batch)), strict=True))
        for phrase in found:
            self._cache.move_to_end(phrase)
        embeddings = torch.stack([self._cache[phrase] for phrase in phrases])
        while len(self._cache) > CACHED_PHRASES:
            self._cache.popitem(last=False)
        return embeddings

    def stored(self, phrases: Sequence[str]) -> Tensor:
        """As `forward`, through the disk cache: for fixed lists, which a later run will ask for again."""
        keys = (hashlib.sha256(repr((self.identity, TEMPLATES, phrase)).encode()) for phrase in phrases)
        paths = [cache_folder() / "text" / f"{key.hexdigest()[:24]}.safetensors" for key in keys]
        if missing := {phrase: path for phrase, path in zip(phrases, paths, strict=True) if not path.exists()}:
            for path, embedding in zip(missing.values(), self(list(missing)).cpu(), strict=True):
                with atomic_path(path) as partial:
                    save_file({"embedding": embedding.clone()}, partial)
        return torch.stack([load_file(path)["embedding"] for path in paths]).to(self.positions.device)

    @torch.no_grad()
    def _encode(self, phrases: Sequence[str]) -> Tensor:
        for phrase in phrases:
            self.check(phrase)
        tokens = self.tokenizer([template.format(phrase) for phrase in phrases for template in (*TEMPLATES, "{}")])
        tokens = tokens.to(self.positions.device)
        ends = tokens.argmax(1)
        # Attention is causal, so the padding after the longest phrase changes nothing.
        length = int(ends.max()) + 1
        causal = torch.full((length, length), -torch.inf, device=tokens.device).triu(1)
        states = self.transformer(self.words(tokens[:, :length]) + self.positions[:length], attn_mask=causal)
        last = self.norm(states[torch.arange(len(ends)), ends])
        embeddings = (last @ self.projection).unflatten(0, (len(phrases), -1))
        prompted = F.normalize(F.normalize(embeddings[:, :-1], dim=-1).mean(1), dim=-1)
        return torch.stack([prompted, embeddings[:, -1]], 1)
