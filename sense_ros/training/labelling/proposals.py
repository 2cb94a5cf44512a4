"""Nameless masks of objects and parts, proposed by SAM."""

import functools
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F

from sense_ros.arrays import Mask, Rgb
from sense_ros.models.backbone import PIXEL_STATISTICS
from sense_ros.models.devices import mixed_precision, training_dtype

SAM = "facebook/sam2.1-hiera-tiny"
SIDE = 512  # a quarter of the work of its usual 1024
POINTS = 48
MIN_QUALITY = 0.6
MIN_STABILITY = 0.7
AREA_RANGE = (0.0004, 0.9)
MAX_OVERLAP = 0.7
MOST_MASKS = 96


class Proposer:
    def __init__(self, device: torch.device) -> None:
        self.device = device

    @functools.cached_property
    def _sam(self) -> Any:
        from transformers import Sam2Config, Sam2Model

        config: Any = Sam2Config.from_pretrained(SAM)
        config.prompt_encoder_config.image_size = SIDE
        config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
        sam: Any = Sam2Model.from_pretrained(SAM, config=config, use_safetensors=True)
        return sam.to(self.device).eval()

    @torch.inference_mode()
    def __call__(self, image: Rgb) -> Mask:
        """N×H×W masks, best first, none a near copy of another."""
        square = torch.from_numpy(cv2.resize(image, (SIDE, SIDE))).to(self.device)
        mean, deviation = torch.tensor(PIXEL_STATISTICS["imagenet"], device=self.device)
        with mixed_precision(self.device, training_dtype(self.device)):
            out = self._sam(
                pixel_values=((square / 255 - mean) / deviation).permute(2, 0, 1)[None],
                input_points=SIDE * _prompt_points(image)[None, :, None].to(self.device),
            )
        logits, quality = out.pred_masks[0].flatten(0, 1).float(), out.iou_scores.flatten().float()
        area = (logits > 0).float().mean((1, 2))
        stability = (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1)
        good = (quality > MIN_QUALITY) & (stability > MIN_STABILITY) & (area > AREA_RANGE[0]) & (area < AREA_RANGE[1])
        logits = logits[good][quality[good].argsort(descending=True)]
        flat = (logits > 0).flatten(1).float()
        shared = flat @ flat.T
        repeats = (shared / (shared.diag()[:, None] + shared.diag() - shared) > MAX_OVERLAP).cpu().numpy()
        kept: list[int] = []
        for index in range(len(logits)):
            if len(kept) < MOST_MASKS and not repeats[index, kept].any():
                kept.append(index)
        masks = F.interpolate(logits[kept, None], image.shape[:2], mode="bilinear")[:, 0] > 0
        return masks[masks.flatten(1).any(1)].cpu().numpy()


def _prompt_points(image: Rgb) -> torch.Tensor:
    """As shares of the sides. They favour what stands out from its surroundings: a grid would miss small things."""
    side = 160
    small = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    contrast = np.abs(small.astype(np.float32) - cv2.medianBlur(small, 15)).sum(-1)
    weight = (np.minimum(contrast, 90) + 0.5 * contrast.mean() + 1).ravel().astype(np.float64)
    picks = np.random.default_rng(0).choice(weight.size, POINTS, replace=False, p=weight / weight.sum())
    return (torch.from_numpy(np.stack([picks % side, picks // side], 1)).float() + 0.5) / side
