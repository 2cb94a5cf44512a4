"""The network behind one interface, whatever runs it."""

import copy
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import torch
from torch import Tensor

from sense_ros.inference.engines import graphs, onnx_runtime
from sense_ros.inference.engines.capture import Captured
from sense_ros.inference.engines.choice import choose
from sense_ros.inference.engines.openvino import OpenVinoGraph
from sense_ros.inference.engines.seals import is_intact
from sense_ros.models.devices import fastest_dtype, half_dtype, mixed_precision
from sense_ros.models.loading import Model
from sense_ros.models.vision import Features
from sense_ros.settings import NetworkSettings

log = logging.getLogger(__name__)
Graph = Callable[..., Sequence[Tensor]]
MOST_QUERIES = 32
KEPT_GRAPHS = 6


class Engine:
    """Takes a model that is on `device`."""

    # Whether a graph is built in a thread while torch serves, rather than waited for.
    background = False

    def __init__(self, model: Model, settings: NetworkSettings, device: torch.device, captures: bool = True) -> None:
        """`captures` suits a caller whose shapes stay the same."""
        self.model, self.device = model, device
        self._captured: Callable[[Graph], Graph] = Captured if captures else lambda function: function
        self.name, self.precision = choose(settings, device, model.head.config)
        dtypes = {"float32": torch.float32, "half": half_dtype(device), "int8": fastest_dtype(device)}
        self.dtype = dtypes[self.precision]
        self._threads = settings.threads or torch.get_num_threads()
        self._graphs: dict[Any, Future[Graph]] = {}
        self._in_use: dict[str, Future[Graph]] = {}  # by part, for the last frame
        self._building = threading.Lock()
        self._plain_encoder: Graph | None = None
        self._plain_head = Captured(graphs.HeadGraph(model.head))

    @property
    def description(self) -> str:
        """What runs the network now, which is torch for a part that is not built."""
        unbuilt = {part: future for part, future in self._in_use.items() if not future.done() or future.exception()}
        chosen = f"{self.name} in {self.precision} on {self.device}"
        if not unbuilt:
            return chosen
        why = f"{self.name} {'has failed' if self.faults else 'is being built'}"
        if unbuilt.keys() == {"head"}:
            return f"{chosen}, but torch for the head, as {why}"
        return f"torch in {'float32' if self.dtype == torch.float32 else 'half'} on {self.device}, as {why}"

    @property
    def faults(self) -> list[str]:
        errors = {part: future.exception() for part, future in self._in_use.items() if future.done()}
        return [self._failure(part, error) for part, error in errors.items() if error]

    def encode(self, pixels: Tensor) -> Features:
        if graph := self._graph("encoder-int8" if self.precision == "int8" else "encoder", {"pixels": pixels}):
            self._plain_encoder = None
            return Features(*graph(pixels))
        if self._plain_encoder is None:
            encoder = self.model.encoder
            self._plain_encoder = self._captured(
                encoder if self.dtype == torch.float32 else copy.deepcopy(encoder).to(self.dtype)
            )
        return Features(*self._plain_encoder(pixels))

    def fuse(self, left: Features, right: Sequence[Tensor] | None, disparity: Tensor) -> Features:
        with mixed_precision(self.device, self.dtype):
            return self.model.head.fuse(left, right, disparity)

    def decoder(self, pixels: Tensor, features: Features, disparity: Tensor) -> Callable[[Tensor], Tensor]:
        """A function from Q×2×D text, with Q up to MOST_QUERIES, to these windows' B×Q×h×w logits."""
        head = self.model.head
        if self.device.type == "cpu" and self.name != "onnxruntime":
            with mixed_precision(self.device, self.dtype):
                scene = head.see(pixels, features, disparity)
            return mixed_precision(self.device, self.dtype)(lambda text: head(scene, text[None]))

        def decode(text: Tensor) -> Tensor:
            inputs = (pixels, disparity, text, *features)
            if graph := self._graph("head", dict(zip(graphs.HEAD_INPUTS, inputs, strict=True))):
                return graph(*inputs)[0]
            with mixed_precision(self.device, self.dtype):
                return self._plain_head(*inputs)

        return decode

    def _graph(self, part: str, inputs: dict[str, Tensor]) -> Graph | None:
        if self.name == "torch":
            return None
        shapes: dict[str, Sequence[int]] = {name: tuple(tensor.shape) for name, tensor in inputs.items()}
        key = (part, shapes["pixels"] if self.name == "tensorrt" else None)
        if key not in self._graphs:
            future: Future[Graph] = Future()
            if not self.background:
                future.set_result(self._build(part, shapes))
            elif self.name == "tensorrt" or not is_intact(graphs.cached_path(self.model, part)):
                log.info("building the %s %s; torch serves meanwhile", self.name, part)
                threading.Thread(target=self._build_or_do_without, args=(future, part, shapes), daemon=True).start()
            else:
                self._build_or_do_without(future, part, shapes)
            self._graphs = {**dict(list(self._graphs.items())[-KEPT_GRAPHS:]), key: future}
        future = self._graphs[key]
        self._in_use = {**self._in_use, part: future}  # a new one, as other threads read it
        return future.result() if future.done() and not future.exception() else None

    def _build_or_do_without(self, future: "Future[Graph]", part: str, shapes: dict[str, Sequence[int]]) -> None:
        try:
            future.set_result(self._build(part, shapes))
            log.info("the %s %s is ready, and cached", self.name, part)
        except Exception as error:
            log.error("%s", self._failure(part, error))
            future.set_exception(error)

    def _failure(self, part: str, error: BaseException) -> str:
        return f"the {self.name} {part} could not be built, so torch goes on: {error!s:.300}"

    def _build(self, part: str, shapes: dict[str, Sequence[int]]) -> Graph:
        with self._building:
            path = graphs.export_to_cache(self.model, part)
            if self.name == "openvino":
                return OpenVinoGraph(path, self.precision, self._threads)
            # The head's prior needs float32.
            half = self.precision == "half" and part == "encoder"
            options = (
                onnx_runtime.tensorrt_options(path, shapes, MOST_QUERIES, half) if self.name == "tensorrt" else None
            )
            return onnx_runtime.RuntimeGraph(path, list(shapes), self.device, self._threads, options)
