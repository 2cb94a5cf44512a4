"""The slow part, which all cameras share: a frame is encoded once, and decoded for any words."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.errors import SenseError
from sense_ros.inference.affinity import refine_by_affinity
from sense_ros.inference.densecrf import refine_by_densecrf
from sense_ros.inference.encoding import Batch, Encoding, encode_sights
from sense_ros.inference.engines.capture import Captured
from sense_ros.inference.engines.engine import MOST_QUERIES, Engine
from sense_ros.inference.second_look import candidates, look_again
from sense_ros.inference.stopwatch import Stopwatch
from sense_ros.inference.windows import Windows
from sense_ros.models.devices import pick_device
from sense_ros.models.loading import load_model
from sense_ros.queries import Vocabulary
from sense_ros.settings import LabelSettings, NetworkSettings, WindowSettings
from sense_ros.stereo.sight import Sight

log = logging.getLogger(__name__)
MEGABYTE = 1 << 20
MAX_LOGITS = 1 << 29
T = TypeVar("T")


class Network:
    """Remembers no frame. Call `encode`, `decode`, `look_again` and `refine` inside `run`."""

    def __init__(self, settings: NetworkSettings) -> None:
        self.device = pick_device(settings.device)
        self.engine = Engine(load_model(settings.weights, settings.model).to(self.device), settings, self.device)
        # On a CPU a batch is no quicker, and each TensorRT engine is built for one size of batch.
        self.batches_frames = self.device.type == "cuda" and self.engine.name != "tensorrt"
        self._config, self._threads = self.engine.model.head.config, settings.threads
        self._matching = ThreadPoolExecutor(1, "sense-matcher")
        self._refine_by_affinity = Captured(refine_by_affinity)
        self._turn = threading.Lock()
        self._budget_share = 1.0

    @property
    def description(self) -> str:
        return self.engine.description

    def run(self, step: Callable[[], T]) -> T:
        """One thread at a time, and again with smaller batches when the GPU's memory runs out."""
        with self._turn, torch.inference_mode():
            if self._threads:
                torch.set_num_threads(self._threads)
            while True:
                try:
                    return step()
                except torch.cuda.OutOfMemoryError:
                    if self._budget_share < 0.01:
                        raise SenseError(
                            "out of GPU memory at the smallest batch; lower max_tokens or window"
                        ) from None
                    self._budget_share /= 2
                    log.warning("out of GPU memory; batches now take %g of memory_budget", self._budget_share)
                torch.cuda.empty_cache()

    def check_words(self, vocabulary: Vocabulary) -> Vocabulary:
        for phrase in _phrases(vocabulary):
            self.engine.model.text.check(phrase)
        return vocabulary

    def check_work(self, shape: Sequence[int], settings: WindowSettings, vocabulary: Vocabulary) -> None:
        if not (phrases := len(_phrases(vocabulary))):
            raise SenseError('there is nothing to look for: give queries, such as "road, parked car"')
        config = self._config
        height, width = Windows.plan(shape[0], shape[1], settings, config.window, config.patch).frame
        if (values := max(phrases, 8) * height * width // config.stride**2) > MAX_LOGITS:
            raise SenseError(
                f"{phrases} phrases at {width}x{height} make {values:,} scores; "
                f"the limit is {MAX_LOGITS:,}, so lower resolution or max_tokens"
            )

    def encode(self, views: Sequence[tuple[Sight, WindowSettings]], watch: Stopwatch) -> list[Encoding]:
        # A GPU works through its queue by itself; on a CPU the matcher needs a thread to run beside the encoder.
        for sight, _ in views if self.device.type == "cpu" else ():
            self._matching.submit(getattr, sight, "match")
        return encode_sights(self.engine, views, min(self._budget(settings) for _, settings in views), watch)

    def decode(self, encoding: Encoding, vocabulary: Vocabulary, settings: WindowSettings, watch: Stopwatch) -> Tensor:
        """Q×h×w logits at the head's stride."""
        text = self.engine.model.text(_phrases(vocabulary))
        watch.lap("text")
        blends = (self._blended(*own, text, self._budget(settings), watch) for own in encoding.passes.items())
        logits = next(blends)
        # Small windows suit the backbone and find small things, but see too little of a large one.
        for overview, coarse in zip(list(encoding.passes)[1:], blends, strict=True):
            logits.lerp_(F.interpolate(coarse[None], logits.shape[1:], mode="bilinear")[0], overview.weight)
        if len(text) > len(vocabulary):
            logits = torch.stack([own.amax(0) for own in logits.split([len(query.phrases) for query in vocabulary])])
        watch.lap("blend")
        return logits

    def look_again(self, logits: Tensor, sight: Sight, vocabulary: Vocabulary, looks: int) -> Tensor:
        """One close-up at a time, so that an engine meets one shape."""
        engine, config = self.engine, self._config
        if not (looks and config.second_look):
            return logits

        def answer(pixels: Tensor, query: int) -> Tensor:
            disparity = torch.zeros_like(pixels[:, :1])
            decode = engine.decoder(pixels, engine.fuse(engine.encode(pixels), None, disparity), disparity)
            text = engine.model.text(vocabulary[query].phrases)
            return torch.cat([decode(phrases)[0] for phrases in text.split(MOST_QUERIES)]).amax(0)

        return look_again(
            logits, sight.uploaded[0], candidates(logits, config.cell)[:looks], config.second_look, answer
        )

    def refine(self, logits: Tensor, encoding: Encoding, settings: LabelSettings) -> Tensor:
        if settings.refine == "densecrf":
            return refine_by_densecrf(logits, encoding.pixels, settings.threshold)
        guides = [encoding.disparity] if self._config.refine_disparity and encoding.disparity is not None else []
        return self._refine_by_affinity(logits, encoding.pixels, *guides) if settings.refine == "affinity" else logits

    def _budget(self, settings: WindowSettings) -> int:
        return int(settings.memory_budget * MEGABYTE * self._budget_share)

    def _blended(self, windows: Windows, batches: list[Batch], text: Tensor, budget: int, watch: Stopwatch) -> Tensor:
        stride, query_bytes = self._config.stride, windows.tokens * self._config.bytes_a_token[1]
        at_once = max(1, min(MOST_QUERIES, budget // (len(batches[0].pixels) * query_bytes)))
        shares = windows.shares(stride, self.device)
        logits = shares.new_zeros(len(text), windows.frame[0] // stride, windows.frame[1] // stride)
        for first, pixels, features, disparity in batches:
            decode = self.engine.decoder(pixels, features, disparity)
            watch.lap("fuse")
            for phrases, own in zip(text.split(at_once), logits.split(at_once), strict=True):
                decoded = decode(phrases)
                watch.lap("decode")
                for index, window in enumerate(decoded, first):
                    windows.view(own, index, stride).addcmul_(window, shares[index])
                watch.lap("blend")
        return logits


def _phrases(vocabulary: Vocabulary) -> list[str]:
    return [phrase for query in vocabulary for phrase in query.phrases]
