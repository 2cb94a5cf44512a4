"""From the `weights` setting to a whole model."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from sense_ros.errors import SenseError
from sense_ros.files import DATA
from sense_ros.models.checkpoint import load_head
from sense_ros.models.clipseg import clipseg_config, download_clipseg, import_clipseg
from sense_ros.models.devlmatch.zegformer import ZegFormer
from sense_ros.models.heads import build_head
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.shared.head import Head, HeadConfig
from sense_ros.models.text import PROMPTED, TextEncoder
from sense_ros.models.vision import ImageEncoder

PRIOR_ALONE = SenseConfig(fusion="none", sdaf_scales=(), stride=4, prior=True, refine_disparity=True, residual_scale=0)


@dataclass
class Model:
    encoder: ImageEncoder
    text: TextEncoder
    head: Head

    def to(self, device: torch.device) -> "Model":
        return Model(self.encoder.to(device), self.text.to(device), self.head.to(device))


def shipped_head(model: str) -> Path:
    return DATA / f"{model}.safetensors"


def load_model(weights: str, model: str | None = None) -> Model:
    """With `model`, the weights of another are refused."""
    name, path = weights.lower(), Path(weights).expanduser()
    if name == "prior":
        return new_model(PRIOR_ALONE)
    if name == "default" or (name != "clipseg" and path.is_file()):
        head = load_head(shipped_head(model or "sense") if name == "default" else path)
        if model not in (None, head.config.model):
            raise SenseError(f"{path} holds a {head.config.model} head; set model to {head.config.model}")
        return Model(*_towers(head.config), head)
    if name != "clipseg" and not path.is_dir():
        raise SenseError(f"weights: {weights} does not exist, and is not default, prior or clipseg")
    if model == "devlmatch":
        raise SenseError("CLIPSeg's weights fit the model sense, not devlmatch")
    folder = download_clipseg() if name == "clipseg" else path
    encoder, text = _towers(clipseg_config(folder, prior=True))
    return Model(encoder, text, import_clipseg(folder, background(text)))


def new_model(config: HeadConfig, unspoken: Collection[str] = ()) -> Model:
    """With an untrained head, whose prior does not know the `unspoken` words."""
    encoder, text = _towers(config)
    words = "rivals" if isinstance(config, SenseConfig) and config.grouped else "background"
    head = build_head(config, background(text, unspoken, words) if config.prior else None).eval()
    if isinstance(head, ZegFormer):
        head.start_from_imagenet()
    return Model(encoder, text, head)


def background_words(name: str = "background") -> list[str]:
    return [
        word for line in (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines() for word in line.split(", ")
    ]


def background(text: TextEncoder, unspoken: Collection[str] = (), name: str = "background") -> Tensor:
    words = background_words(name)
    return text.stored(words)[[row for row, word in enumerate(words) if word not in unspoken], PROMPTED]


def _towers(config: HeadConfig) -> tuple[ImageEncoder, TextEncoder]:
    return config.tower.towers(config.normalisation, config.blocks if config.encoder else (), config.reads_dense)
