"""An ONNX graph through ONNX Runtime: on the CPU, on CUDA, or built by TensorRT."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sense_ros.errors import SenseError
from sense_ros.inference.engines.seals import compiled_cache
from sense_ros.onnx_sessions import CPU, CUDA, TENSORRT, open_session

Shapes = tuple[tuple[int, ...], ...]


def tensorrt_options(path: Path, inputs: dict[str, Sequence[int]], most_queries: int, half: bool) -> dict[str, Any]:
    """One engine for each window shape, which serves every number of queries up to `most_queries`."""

    def shapes(queries: int) -> str:
        sized = {name: (queries, *shape[1:]) if name == "text" else shape for name, shape in inputs.items()}
        return ",".join(f"{name}:{'x'.join(map(str, shape))}" for name, shape in sized.items())

    from onnxruntime import __version__

    window = "x".join(map(str, next(iter(inputs.values()))))
    return {
        "trt_fp16_enable": half,
        "trt_layer_norm_fp32_fallback": True,
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(
            path.with_name(f"{path.stem}-{window}-{'half' if half else 'float32'}-{__version__}")
        ),
        "trt_profile_min_shapes": shapes(1),
        "trt_profile_opt_shapes": shapes(min(8, most_queries)),
        "trt_profile_max_shapes": shapes(most_queries),
    }


class RuntimeGraph:
    def __init__(
        self, path: Path, names: Sequence[str], device: torch.device, threads: int, tensorrt: dict[str, Any] | None
    ) -> None:
        on_gpu = {"device_id": device.index or 0}
        providers = {CUDA: on_gpu} if device.type == "cuda" else {CPU: {}}
        if tensorrt:
            providers = {TENSORRT: on_gpu | tensorrt, **providers}
        # With the profile's shapes given, TensorRT builds and stores its engine as the session opens.
        with compiled_cache(Path(tensorrt["trt_engine_cache_path"])) if tensorrt else nullcontext():
            self._session = open_session(path, providers, threads)
        if (wanted := next(iter(providers))) not in self._session.get_providers():
            raise SenseError(f"onnxruntime could not start its {wanted}; its log above says why")
        self._names, self._device = names, device
        self._output_shapes: dict[Shapes, Shapes] = {}

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        """Tensors are bound where they lie, so that on a GPU nothing passes through the host."""
        given = {name: tensor.float().contiguous() for name, tensor in zip(self._names, inputs, strict=True)}
        feeds = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        shapes = tuple(tuple(tensor.shape) for tensor in inputs)
        if shapes not in self._output_shapes:
            # The releases for Python 3.10 cannot hand torch a tensor of their own, so a first run tells what to bind.
            arrays = self._session.run(None, {name: tensor.cpu().numpy() for name, tensor in feeds.items()})
            self._output_shapes[shapes] = tuple(array.shape for array in arrays)
            return [torch.from_numpy(array).to(self._device) for array in arrays]
        outputs = {
            output.name: torch.empty(shape, device=self._device)
            for output, shape in zip(self._session.get_outputs(), self._output_shapes[shapes], strict=True)
        }
        binding = self._session.io_binding()
        for bind, tensors in ((binding.bind_input, feeds), (binding.bind_output, outputs)):
            for name, tensor in tensors.items():
                bind(
                    name, self._device.type, self._device.index or 0, np.float32, tuple(tensor.shape), tensor.data_ptr()
                )
        binding.synchronize_inputs()
        self._session.run_with_iobinding(binding)
        return list(outputs.values())
