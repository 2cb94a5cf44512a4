"""The frozen image and text towers. All that differs from one backbone to the next is said here."""

import logging
from dataclasses import dataclass
from typing import Any

import huggingface_hub
import torch
from safetensors.torch import load_file

from sense_ros.errors import SenseError
from sense_ros.models.siglip import SiglipEncoder, SiglipText
from sense_ros.models.text import ClipText, TextEncoder
from sense_ros.models.vision import ImageEncoder, NoEncoder, ResnetEncoder, VitEncoder

WEIGHTS_FILE, TOKENIZER_FILE = "open_clip_model.safetensors", "tokenizer.json"
# Each channel's mean and deviation, by the name that a head's config gives them.
PIXEL_STATISTICS = {
    "clip": ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "siglip": ((0.5,) * 3, (0.5,) * 3),
}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backbone:
    architecture: str
    repository: str
    encoder: type[ImageEncoder]
    tap_widths: tuple[int, int, int]
    embedding_width: int
    patch: int = 16  # a token's side in pixels
    has_int8: bool = False
    is_multilingual: bool = False

    @property
    def identity(self) -> str:
        """Part of the key of everything that is cached from its towers."""
        return f"{self.repository}/{self.architecture}"

    def load(self) -> Any:
        import open_clip

        # On the meta device, so that no time goes into random weights that the file then replaces.
        config = dict(open_clip.get_model_config(self.architecture))
        with torch.device("meta"):
            clip = (open_clip.CustomTextCLIP if config.pop("custom_text", False) else open_clip.CLIP)(**config)
        clip.load_state_dict(load_file(hub_file(self.repository, WEIGHTS_FILE)), assign=True)
        return clip.float().eval().requires_grad_(False)

    def towers(
        self, statistics: str = "clip", blocks: tuple[int, ...] = (), dense: bool = False
    ) -> tuple[ImageEncoder, TextEncoder]:
        """`blocks` are those to tap. With none, the image tower is left out."""
        clip = self.load()
        kind, visual = (self.encoder, clip.visual) if blocks else (NoEncoder, None)
        encoder = kind(visual, self.patch, PIXEL_STATISTICS[statistics], blocks, dense)
        return encoder.eval(), self.text(clip)

    def text(self, clip: Any) -> TextEncoder:
        return ClipText(clip, self.identity)


class Siglip(Backbone):
    def text(self, clip: Any) -> TextEncoder:
        # The tokenizer is fetched now, as a robot may be offline when it gets its first new word.
        return SiglipText(lambda: self.load().text, hub_file(self.repository, TOKENIZER_FILE), self.identity)


BACKBONES = {
    "siglip2-b16": Siglip(
        "ViT-B-16-SigLIP2-256",
        "timm/ViT-B-16-SigLIP2-256",
        SiglipEncoder,
        (768,) * 3,
        768,
        has_int8=True,
        is_multilingual=True,
    ),
    "vit-b16": Backbone(
        "ViT-B-16-quickgelu", "timm/vit_base_patch16_clip_224.openai", VitEncoder, (768,) * 3, 512, has_int8=True
    ),
    "resnet50": Backbone("RN50-quickgelu", "timm/resnet50_clip.openai", ResnetEncoder, (512, 1024, 2048), 1024),
}


def hub_file(repository: str, name: str) -> str:
    """The path of a file from the Hugging Face hub. Once it is cached, the network is never asked again."""
    cached = huggingface_hub.try_to_load_from_cache(repository, name)
    if isinstance(cached, str):
        return cached
    log.info("downloading %s of %s", name, repository)
    try:
        return huggingface_hub.hf_hub_download(repository, name)
    except OSError as error:
        raise SenseError(
            f"cannot download {name} of {repository} ({type(error).__name__}); "
            "run `sense doctor --prefetch` with the same weights while online"
        ) from error
