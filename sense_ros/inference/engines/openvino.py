"""An ONNX graph on the CPU, through OpenVINO."""

import sys
from pathlib import Path

import torch
from torch import Tensor

from sense_ros.inference.engines.seals import compiled_cache


class OpenVinoGraph:
    def __init__(self, path: Path, precision: str, threads: int) -> None:
        # Importing OpenVINO's model converter, which its package does unasked, sends telemetry.
        sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
        import openvino

        options = {
            "INFERENCE_NUM_THREADS": threads,
            # The matcher and the rest of a robot share these cores.
            "ENABLE_CPU_PINNING": False,
            **({"INFERENCE_PRECISION_HINT": "f32"} if precision == "float32" else {}),
        }
        with compiled_cache(path.parent / "openvino" / f"{path.stem}-{precision}") as folder:
            compiled = openvino.Core().compile_model(path, "CPU", {**options, "CACHE_DIR": str(folder)})
        self._request = compiled.create_infer_request()

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        outputs = self._request.infer([tensor.contiguous().numpy() for tensor in inputs], share_inputs=True)
        return [torch.from_numpy(output) for output in outputs.values()]
