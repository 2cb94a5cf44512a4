"""Phrases to embeddings, cached in memory and on disk."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from sense_ros.errors import SenseError
from sense_ros.files import atomic_path, cache_folder
from sense_ros.limits import MAX_PHRASES

# An embedding has two rows: the unit mean over the templates, and the bare phrase as CLIPSeg takes it.
PROMPTED, PLAIN = 0, 1
CACHED_PHRASES = 4 * MAX_PHRASES
STORED_PHRASES = 20 * MAX_PHRASES
BATCH = 32


class TextEncoder(nn.Module):
    templates: ClassVar[tuple[str, ...]]
    anchor: Tensor

    def __init__(self, identity: str) -> None:
        super().__init__()
        self.identity = identity
        self.register_buffer("anchor", torch.empty(0))  # its device is that of the embeddings
        self._cache: OrderedDict[str, Tensor] = OrderedDict()

    def check(self, phrase: str) -> None:
        """Refuses a phrase that the tower cannot read whole."""
        raise NotImplementedError

    def forward(self, phrases: Sequence[str]) -> Tensor:
        """Q×2×D embeddings."""
        if new := sorted({phrase for phrase in phrases if phrase not in self._cache}, key=lambda one: (len(one), one)):
            self._cache.update(zip(new, (row.clone() for row in self._first_met(new)), strict=True))
        for phrase in phrases:
            self._cache.move_to_end(phrase)
        embeddings = torch.stack([self._cache[phrase] for phrase in phrases])
        while len(self._cache) > CACHED_PHRASES:
            self._cache.popitem(last=False)
        return embeddings

    def stored(self, phrases: Sequence[str]) -> Tensor:
        """As `forward`, through the disk cache: for words that a later run will ask for again."""
        paths = {phrase: self.stored_path(phrase) for phrase in phrases}
        found = {}
        for phrase, path in paths.items():
            with suppress(OSError, SafetensorError):  # missing or damaged, so it is computed again
                found[phrase] = load_file(path)["embedding"].clone()
        if missing := [phrase for phrase in paths if phrase not in found]:
            for phrase, embedding in zip(missing, self._computed(missing).cpu(), strict=True):
                found[phrase] = embedding.clone()
            with suppress(OSError):  # a full or read-only cache only costs time
                _store({paths[phrase]: found[phrase] for phrase in missing})
        return torch.stack([found[phrase] for phrase in phrases]).to(self.anchor.device)

    def stored_path(self, phrase: str) -> Path:
        key = hashlib.sha256(repr((self.identity, self.templates, phrase)).encode())
        return cache_folder() / "text" / f"{key.hexdigest()[:24]}.safetensors"

    def _first_met(self, phrases: Sequence[str]) -> Tensor:
        return self._computed(phrases)

    @torch.no_grad()
    def _computed(self, phrases: Sequence[str]) -> Tensor:
        for phrase in phrases:
            self.check(phrase)
        return torch.cat([self._encode(phrases[start : start + BATCH]) for start in range(0, len(phrases), BATCH)])

    def _encode(self, phrases: Sequence[str]) -> Tensor:
        raise NotImplementedError


def _store(embeddings: dict[Path, Tensor]) -> None:
    """In their common folder, whose oldest files make room."""
    for path, embedding in embeddings.items():
        with atomic_path(path) as partial:
            partial.write_bytes(save({"embedding": embedding}))
    if len(files := list(path.parent.iterdir())) > STORED_PHRASES:
        for file in sorted(files, key=lambda file: file.stat().st_mtime_ns)[: len(files) - 3 * STORED_PHRASES // 4]:
            file.unlink()


class ClipText(TextEncoder):
    templates = (
        "a photo of a {}.",
        "a photo of the {}.",
        "a close-up of a {}.",
        "a blurry photo of the {}.",
        "a photo of a small {}.",
        "a {} in the distance.",
        "there is a {} in the scene.",
    )
    CONTEXT = 77

    def __init__(self, clip: Any, identity: str) -> None:
        from open_clip.tokenizer import SimpleTokenizer

        super().__init__(identity)
        self.tokenizer = SimpleTokenizer()
        self.words, self.positions = clip.token_embedding, clip.positional_embedding
        self.transformer, self.norm, self.projection = clip.transformer, clip.ln_final, clip.text_projection
        longest = max(len(self.tokenizer.encode(template.format(""))) for template in self.templates)
        self._room = self.CONTEXT - 2 - longest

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

    def _encode(self, phrases: Sequence[str]) -> Tensor:
        tokens = self.tokenizer([template.format(phrase) for phrase in phrases for template in (*self.templates, "{}")])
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
