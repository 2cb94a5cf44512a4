"""Any stereo network in ONNX, such as HITNet, MobileStereoNet or Selective-IGEV."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.arrays import Shape
from sense_ros.errors import SenseError
from sense_ros.onnx_sessions import CPU, CUDA, has_provider, open_session
from sense_ros.settings import RigSettings
from sense_ros.stereo.matchers.base import Matcher
from sense_ros.stereo.resizing import grey

# The mean and the deviation, in grey levels, that each `input_range` takes off the pixels.
INPUT_RANGES = {
    "0..255": ((0.0,), (1.0,)),
    "0..1": ((0.0,), (255.0,)),
    "-1..1": ((127.5,), (127.5,)),
    "imagenet": ((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
}
INPUT_TYPES = {"tensor(float)": torch.float32, "tensor(float16)": torch.float16, "tensor(uint8)": torch.uint8}
SIZE_MULTIPLE = 64  # a network of free size gets its views padded to this
REARRANGING_OPS = ("Cast", "Concat", "Identity", "Pad", "Reshape", "Slice", "Split", "Transpose")


class OnnxMatcher(Matcher):
    def __init__(self, settings: RigSettings, device: torch.device) -> None:
        super().__init__(settings, device)
        self.path = Path(settings.matcher_model).expanduser()
        self.session = _load(self.path, device, settings.threads)
        # The left view comes first, unless the names say otherwise.
        self.inputs = sorted(self.session.get_inputs(), key=lambda given: "right" in given.name.lower())
        first, stacked = self.inputs[0] if self.inputs else None, len(self.inputs) == 1
        channels = (2, 6) if stacked else (1, 3)
        if (
            first is None
            or len(self.inputs) > 2
            or len(first.shape) != 4
            or (first.shape[1] not in channels and first.shape[3] not in channels)
            or first.type not in INPUT_TYPES
        ):
            found = ", ".join(f"{given.name} {given.type} {given.shape}" for given in self.inputs)
            raise SenseError(
                f"{self.path} is not a stereo network that can be run here: it must take two images of 1 or 3 "
                f"channels, or one of 2 or 6, but takes {found or 'nothing'}"
            )
        self.channels_last = first.shape[1] not in channels
        self.grey = first.shape[3 if self.channels_last else 1] == channels[0]
        self.dtype = INPUT_TYPES[first.type]
        sides = first.shape[1:3] if self.channels_last else first.shape[2:]
        self.fixed_sides = [side if isinstance(side, int) and side > 0 else 0 for side in sides]
        self.input_range = self._input_range()

    def shape(self, height: int, width: int) -> Shape:
        rows, columns = super().shape(height, width)
        return self.fixed_sides[0] or rows, self.fixed_sides[1] or columns

    def __call__(self, left: Tensor, right: Tensor, reach: int) -> Tensor:
        height, width = left.shape[:2]
        below, beside = (
            0 if fixed else -side % SIZE_MULTIPLE for fixed, side in zip(self.fixed_sides, (height, width), strict=True)
        )
        views = torch.stack([left, right])
        views = grey(views)[..., None] if self.grey else views.float()
        mean, deviation = (views.new_tensor(values) for values in INPUT_RANGES[self.input_range])
        views = functional.pad(((views - mean) / deviation).permute(0, 3, 1, 2), (0, beside, 0, below), "replicate")
        views = views.reshape(len(self.inputs), 1, -1, *views.shape[2:])
        feeds = (views.movedim(2, 4) if self.channels_last else views).to(self.dtype).contiguous().cpu().numpy()
        disparity = self._run(feeds)
        # An output at a lower resolution is taken to count in its own pixels.
        rows = math.ceil(height * disparity.shape[0] / (height + below))
        columns = math.ceil(width * disparity.shape[1] / (width + beside))
        found = torch.from_numpy(disparity[:rows, :columns]).to(self.device, torch.float32)
        # The RAFT-Stereo family gives the flow from left to right, which is the disparity negated.
        found = found * found.nanmedian().sign()
        return found.where((found > 0) & (found < torch.inf), torch.nan)

    def _run(self, feeds: Any) -> Any:
        named = {given.name: feed for given, feed in zip(self.inputs, feeds, strict=True)}
        try:
            output = np.asarray(self.session.run([self.session.get_outputs()[0].name], named)[0])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise SenseError(f"the stereo network {self.path} failed: {error!s:.300}") from None
        if output.squeeze().ndim != 2:
            raise SenseError(f"the first output of {self.path} is not one disparity map: its shape is {output.shape}")
        return output.squeeze()

    def _input_range(self) -> str:
        """As the file's metadata states it, or else as is usual for networks with such inputs."""
        stated: str = self.session.get_modelmeta().custom_metadata_map.get("input_range", "").strip().lower()
        known = [name for name, (mean, _) in INPUT_RANGES.items() if len(mean) == 1 or not self.grey]
        if stated and stated not in known:
            raise SenseError(f"the input_range of {self.path} is {stated!r:.40}; it must be one of {', '.join(known)}")
        if stated:
            return stated
        if self.dtype == torch.uint8 or _divides_by_255(self.path):
            return "0..255"
        return "0..1" if self.grey or len(self.inputs) == 1 else "imagenet"


def _load(path: Path, device: torch.device, threads: int) -> Any:
    if not path.is_file():
        raise SenseError(f"matcher_model: there is no file {path}")
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        raise SenseError("the onnx matcher needs `pip install onnx onnxruntime`")
    on_gpu = device.type == "cuda" and has_provider(CUDA)
    try:
        return open_session(path, {CUDA: {"device_id": device.index or 0}} if on_gpu else {CPU: {}}, threads)
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise SenseError(f"cannot load the stereo network {path}: {error!s:.300}") from None


def _divides_by_255(path: Path) -> bool:
    """Whether that is the first arithmetic on an input, as in the IGEV and RAFT-Stereo families."""
    import onnx

    graph = onnx.load(path, load_external_data=False).graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    pixels = {given.name for given in graph.input} - constants.keys()
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            constants[node.output[0]] = node.attribute[0].t
        elif node.op_type in REARRANGING_OPS and node.input[0] in pixels:
            pixels.update(node.output)
        elif node.op_type in ("Div", "Mul") and pixels.intersection(node.input):
            factors = [constants[name] for name in node.input if name in constants]
            if factors and not onnx.external_data_helper.uses_external_data(factors[0]):
                expected = 255 if node.op_type == "Div" else 1 / 255
                return bool(np.allclose(onnx.numpy_helper.to_array(factors[0]), expected, rtol=1e-3))
    return False
