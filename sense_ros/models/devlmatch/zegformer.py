"""The ZegFormer base: a ResNet proposes nameless segments, each with an embedding in the text's space."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from sense_ros.models.backbone import PIXEL_STATISTICS, hub_file
from sense_ros.models.devices import full_precision
from sense_ros.models.devlmatch.config import DevlConfig
from sense_ros.models.devlmatch.matching import NodeProjections
from sense_ros.models.shared.head import Head, Scene
from sense_ros.models.shared.prior import SAME_MEANING, TEMPERATURE, log_odds_against, weigh
from sense_ros.models.text import PROMPTED
from sense_ros.models.vision import Features, ImageEncoder, to_tokens

HEAD_WIDTH = 32


@dataclass(kw_only=True)
class Segments(Scene):
    masks: Tensor  # B×S×h×w logits
    embeddings: Tensor  # B×S×D, of unit length


class ZegFormer(Head):
    config: DevlConfig

    def __init__(self, config: DevlConfig, background: Tensor | None) -> None:
        import timm
        from timm.layers.norm_act import freeze_batch_norm_2d
        from torchvision.ops import MLP, FeaturePyramidNetwork

        super().__init__(config, background, keeps_words=True)
        width, embedding_width = config.width, config.tower.embedding_width
        resnet = freeze_batch_norm_2d(timm.create_model(config.resnet, features_only=True, out_indices=(1, 2, 3, 4)))
        self.resnet, channels = (
            ImageEncoder(resnet, config.patch, PIXEL_STATISTICS["imagenet"]),
            resnet.feature_info.channels(),
        )
        self.pyramid = FeaturePyramidNetwork(channels, width, norm_layer=lambda count: nn.GroupNorm(32, count))
        self.pixel_embedding = nn.Sequential(nn.ReLU(), nn.Conv2d(width, width, 3, padding=1))
        self.memory = nn.Conv2d(channels[-1], width, 1)
        self.queries = nn.Parameter(torch.randn(config.segments, width))
        self.decoder = nn.ModuleList(
            nn.TransformerDecoderLayer(
                width, width // HEAD_WIDTH, config.feed_forward, batch_first=True, norm_first=True
            )
            for _ in range(config.layers)
        )
        self.norm = nn.LayerNorm(width)
        self.mask_projection = MLP(width, [width] * 3)
        self.semantic_projection = nn.Linear(width, embedding_width)
        self.no_object = nn.Parameter(torch.randn(1, embedding_width))
        self.nodes = NodeProjections(embedding_width, config.channel_groups)

    def start_from_imagenet(self) -> None:
        stored = load_file(hub_file(f"timm/{self.config.resnet}.a1_in1k", "model.safetensors"))
        self.resnet.visual.load_state_dict({name: stored[name] for name in self.resnet.visual.state_dict()})

    def see(self, pixels: Tensor, features: Features, disparity: Tensor) -> Segments:
        stages = self.resnet.visual(self.resnet.normalised(pixels))
        fine = self.pixel_embedding(self.pyramid(dict(enumerate(stages)))[0])
        memory = self.memory(stages[-1])
        memory, segments = to_tokens(memory + _positions(memory)), self.queries.expand(pixels.shape[0], -1, -1)
        for layer in self.decoder:
            segments = layer(segments, memory)
        segments = self.norm(segments)
        return Segments(
            pixels.shape[2] // self.config.patch,
            self.prior.see(features.dense) if self.prior else None,
            masks=torch.einsum("bsc,bchw->bshw", self.mask_projection(segments), fine).float(),
            embeddings=F.normalize(self.semantic_projection(segments).float(), dim=-1),
        )

    def class_scores(self, scene: Segments, words: Tensor) -> Tensor:
        """B×S×(K+1) for K×D words; the last is "no object"."""
        with full_precision(words.device):
            return TEMPERATURE * scene.embeddings @ self._with_no_object(words).T

    def _with_no_object(self, words: Tensor) -> Tensor:
        return torch.cat([words, F.normalize(self.no_object, dim=-1)])

    def forward(self, scene: Segments, text: Tensor) -> Tensor:
        """A word's softmax is against "no object" and the trained words, so it does not depend on the other queries."""
        text = text[:, :, PROMPTED]
        with full_precision(text.device):
            known = weigh(TEMPERATURE * scene.embeddings.transpose(1, 2), self._with_no_object(self.trained_words))
            rivals = F.pad((text @ self.trained_words.T < SAME_MEANING).float(), (0, 1), value=1)
            belief = log_odds_against(known, text @ known.embedding, rivals).sigmoid()
            covered = torch.einsum("bqs,bshw->bqhw", belief, scene.masks.sigmoid()).clamp(min=1e-12)
            logits = self.config.residual_scale * (covered.log() - (1 - covered).clamp(min=1e-2).log())
        if self.prior and scene.evidence:
            return logits + self.spread(scene, self.config.prior_scale * self.prior(scene.evidence, text)[0])
        return logits


def _positions(maps: Tensor) -> Tensor:
    """C×H×W sines and cosines of each place's share of the height and the width."""
    channels, height, width = maps.shape[1:]
    rates = 2 * torch.pi * 1e4 ** -torch.linspace(0, 1, channels // 4, device=maps.device)[:, None, None]
    down = rates * ((torch.arange(height, device=maps.device) + 0.5) / height)[:, None].expand(height, width)
    across = rates * ((torch.arange(width, device=maps.device) + 0.5) / width).expand(height, width)
    return torch.cat([down.sin(), down.cos(), across.sin(), across.cos()])
