"""The network as two ONNX graphs. Sizes and the number of queries are inputs, so neither needs a new export."""

import contextlib
import hashlib
import logging
import subprocess
import sys
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from sense_ros import __version__
from sense_ros.errors import SenseError
from sense_ros.files import atomic_path, cache_folder
from sense_ros.inference.engines.seals import is_intact, seal
from sense_ros.models import int8
from sense_ros.models.checkpoint import read_tensors, save_head
from sense_ros.models.devices import int8_saturates
from sense_ros.models.loading import Model, load_model
from sense_ros.models.shared.head import Head
from sense_ros.models.vision import Features
from sense_ros.process import spare_full_collections

log = logging.getLogger(__name__)
HEAD_INPUTS = ("pixels", "disparity", "text", *Features._fields)


class HeadGraph(nn.Module):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    def forward(
        self,
        pixels: Tensor,
        disparity: Tensor,
        text: Tensor,
        early: Tensor,
        middle: Tensor,
        late: Tensor,
        dense: Tensor,
    ) -> Tensor:
        return self.head(self.head.see(pixels, Features(early, middle, late, dense), disparity), text[None])


def export(model: Model, part: str, path: Path) -> None:
    if part == "head":
        _export_head(model, path)
    else:
        _export_encoder(model, path, eight_bit=part == "encoder-int8")


def _export_encoder(model: Model, path: Path, *, eight_bit: bool) -> None:
    encoder = model.encoder
    if eight_bit:
        ranges, _ = read_tensors(int8.ranges_path(model.head.config.backbone))
        encoder = int8.quantised(encoder, ranges, 63 if int8_saturates() else 127)
    _export(encoder, {"pixels": _example(model)}, ({0: "batch", 2: "height", 3: "width"},), Features._fields, path)


def _export_head(model: Model, path: Path) -> None:
    pixels = _example(model)
    with torch.no_grad():
        features = model.encoder(pixels)
    text = pixels.new_ones(3, 2, model.head.config.tower.embedding_width)
    inputs = dict(
        zip(HEAD_INPUTS, (pixels, pixels[:, :1].clone(), text, *(part.clone() for part in features)), strict=True)
    )
    image = {0: "batch", 2: "height", 3: "width"}
    axes = (image, image, {0: "queries"}, *[{0: "batch", 1: "tokens"}] * 3, {0: "batch", 1: "patches"})
    _export(HeadGraph(model.head).eval(), inputs, axes, ("logits",), path)


def cached_path(model: Model, part: str) -> Path:
    """Where the cache keeps a part: "head", "encoder" or "encoder-int8". Heads share the frozen encoders."""
    config = model.head.config
    if part == "head":
        weights = b"".join(tensor.cpu().numpy().tobytes() for tensor in model.head.state_dict().values())
        return _cached(part, config.tower.identity, config.model_dump_json(), hashlib.sha256(weights).hexdigest())
    ranges = (int8.ranges_path(config.backbone).read_bytes(), int8_saturates()) if part == "encoder-int8" else None
    return _cached(part, *config.encoder, ranges)


def export_to_cache(model: Model, part: str) -> Path:
    """In another process, since tracing changes a module and torch's global state under whoever is using them."""
    path = cached_path(model, part)
    if is_intact(path):
        return path
    if path.exists():
        log.warning("the cached graph %s is damaged, or has no checksum", path)
    log.info("exporting the %s to ONNX, which takes up to a minute, once", part)
    with tempfile.TemporaryDirectory() as folder, atomic_path(path) as partial:
        save_head(head := Path(folder) / "head.safetensors", model.head, torch.float32)
        child = subprocess.run([sys.executable, "-m", __name__, head, part, partial], capture_output=True, text=True)
        if child.returncode:
            reason = child.stderr.strip().rpartition("\n")[2]
            raise SenseError(f"exporting the {part} failed ({reason}); set engine to torch to do without")
        seal(path, partial)
    return path


def _cached(name: str, *identity: object) -> Path:
    key = hashlib.sha256(repr((identity, __version__, version("torch"), version("onnxscript"))).encode())
    return cache_folder() / "engines" / f"{name}-{key.hexdigest()[:20]}.onnx"


def _example(model: Model) -> Tensor:
    return torch.rand(2, 3, 7 * model.encoder.patch, 9 * model.encoder.patch, device=model.encoder.mean.device)


def _export(module: nn.Module, inputs: dict[str, Tensor], axes: Any, outputs: tuple[str, ...], path: Path) -> None:
    for chatty in ("onnxscript", "onnx_ir", "torch.onnx"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with contextlib.ExitStack() as stack:
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            stack.enter_context(atomic_path(path)),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=axes,
            dynamo=True,
            external_data=False,
            verbose=False,
        )


if __name__ == "__main__":
    spare_full_collections()
    try:
        export(load_model(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    except Exception as error:  # torch wraps the cause in a page of advice
        sys.exit(f"{error.__cause__ or error!r:.300}")
