"""The public CLIPSeg decoder, in the layout of `transformers`, as a SENSE head."""

import json
from pathlib import Path

import torch
from torch import Tensor

from sense_ros.errors import SenseError
from sense_ros.models.backbone import hub_file
from sense_ros.models.checkpoint import filled_head, read_tensors
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.shared.head import Head
from sense_ros.models.shared.prior import MAPS

REPOSITORY = "CIDAS/clipseg-rd64-refined"
PRIOR_SCALE = 0.3
RENAMES = (
    ("decoder.layers.", "decoder.blocks."),
    ("self_attn.out_proj", "mixer.out"),
    ("layer_norm1", "mixer_norm"),
    ("layer_norm2", "mlp_norm"),
    ("fc1", "0"),
    ("fc2", "2"),
    ("film_mul", "film_scale"),
    ("film_add", "film_shift"),
    *((f"reduces.{index}.", f"reduces.{index}.1.") for index in range(3)),
    ("decoder.transposed_convolution.weight", "upsampler.0.weight"),
    ("decoder.transposed_convolution.bias", "upsampler.0.bias"),
    ("decoder.transposed_convolution", "upsampler"),
)


def download_clipseg() -> Path:
    hub_file(REPOSITORY, "config.json")
    return Path(hub_file(REPOSITORY, "model.safetensors")).parent


def clipseg_config(folder: Path, prior: bool) -> SenseConfig:
    try:
        theirs = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise SenseError(f"{folder} is not a CLIPSeg folder, with config.json and model.safetensors: {error}") from None
    if theirs.get("model_type") != "clipseg" or theirs.get("conditional_layer", 0) != 0:
        raise SenseError(f"{folder} does not hold a CLIPSeg model that is conditioned in its first block")
    fields = {
        "normalisation": "imagenet",
        "blocks": theirs.get("extract_layers", (3, 6, 9)),
        "fusion": "none",
        "width": theirs.get("reduce_dim", 64),
        "heads": theirs.get("decoder_num_attention_heads", 4),
        "feed_forward": theirs.get("decoder_intermediate_size", 2048),
        "sdaf_scales": (),
        "upsampler": "refined" if theirs.get("use_complex_transposed_convolution") else "linear",
        "prior": prior,
        "prior_scale": PRIOR_SCALE,
        "refine_disparity": True,
    }
    return SenseConfig.checked(fields, folder)


def import_clipseg(folder: Path, background: Tensor | None) -> Head:
    """With `background`, the prior is added to CLIPSeg's logits; without, they are CLIPSeg's own."""
    config, tensors = clipseg_config(folder, background is not None), {}
    stored, _ = read_tensors(folder / "model.safetensors")
    for name, tensor in stored.items():
        if not name.startswith("decoder.") or "k_proj" in name or "v_proj" in name:
            continue
        if "q_proj" in name:
            tensor = torch.cat([stored[name.replace("q_proj", f"{part}_proj")] for part in "qkv"])
        for old, new in (*RENAMES, ("self_attn.q_proj", "mixer.qkv")):
            name = name.replace(old, new)
        tensors[name] = tensor
    if background is not None:
        tensors["prior.background"] = background
        tensors["decoder.prior_input.weight"] = torch.zeros(config.width, MAPS, 3, 3)
        tensors["decoder.prior_input.bias"] = torch.zeros(config.width)
    return filled_head(config, tensors, folder)
