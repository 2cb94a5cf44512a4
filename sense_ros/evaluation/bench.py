"""Times contenders in turn on the same frames, so that whatever else the machine does falls on all alike."""

import itertools
import platform
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from tqdm import trange

from sense_ros.arrays import Rgb
from sense_ros.camera.sample import panned
from sense_ros.datasets import cityscapes
from sense_ros.evaluation.peer import Peer
from sense_ros.inference.segmenter import Segmenter
from sense_ros.models.devices import pick_device
from sense_ros.models.loading import background_words

PEER = "CLIPSeg"
WARM_UP = 3
PUSH_RATE, PUSHES, PUSH_LATENCY = 30, 60, 0.5
Pair = tuple[Rgb, Rgb | None]
Contender = Callable[[Rgb, Rgb | None], Mapping[str, float]]


def some_queries(count: int) -> list[str]:
    words = list(dict.fromkeys([*cityscapes.NAMES.values(), *background_words()]))
    phrases = (f"{quality}{word}" for quality in ("", "small ", "large ", "old ", "new ", "dark ") for word in words)
    return list(itertools.islice(phrases, count))


def bench(
    pairs: Sequence[Pair],
    queries: list[str],
    presets: Sequence[str],
    settings: dict[str, Any],
    frames: int,
    with_peer: bool,
) -> dict[str, Any]:
    device = pick_device(settings.get("device", "auto"))
    segmenters = {preset: Segmenter(**settings, preset=preset, queries=queries) for preset in presets}
    contenders = {preset: _timed(segmenter) for preset, segmenter in segmenters.items()}
    rows: dict[str, dict[str, Any]] = {
        preset: {"runs_on": segmenter.description} for preset, segmenter in segmenters.items()
    }
    if with_peer:
        peer = Peer(device, len(queries))
        peer.tune(pairs[0][0])
        contenders[PEER] = lambda left, _: (peer(left), {})[1]
        rows[PEER] = {"runs_on": f"torch in {str(peer.dtype).removeprefix('torch.')} on {device}"}
    laps: dict[str, list[dict[str, float]]] = {name: [] for name in contenders}
    for frame in trange(-WARM_UP, frames, desc="timing", disable=None):
        for name, contender in contenders.items():
            start = time.perf_counter()
            stages = contender(*pairs[frame % len(pairs)])
            if frame >= 0:
                laps[name].append({**stages, "total": time.perf_counter() - start})
    for name, own in laps.items():
        milliseconds = {stage: [1000 * lap[stage] for lap in own] for stage in own[0]}
        rows[name]["median_ms"], rows[name]["p95_ms"] = np.percentile(milliseconds.pop("total"), (50, 95)).tolist()
        rows[name]["stages_ms"] = {stage: float(np.median(times)) for stage, times in milliseconds.items()}
    for preset, segmenter in segmenters.items():
        rows[preset]["push_ms"] = push_milliseconds(segmenter, pairs[0])
        rows[preset]["pushes_a_segment"] = rows[preset]["median_ms"] / rows[preset]["push_ms"]
    if with_peer:
        for row in rows.values():
            row["times_faster"] = rows[PEER]["median_ms"] / row["median_ms"]
    report = {
        "hardware": torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"{platform.machine()} {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads",
        "size": f"{pairs[0][0].shape[1]}x{pairs[0][0].shape[0]}",
        "queries": len(queries),
        "frames": frames,
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "contenders": rows,
    }
    if device.type == "cuda":
        report["peak_gpu_memory_mb"] = torch.cuda.max_memory_allocated(device) / 2**20
        for preset, segmenter in segmenters.items():
            rows[preset]["agreement_with_cpu"] = agreement(segmenter, pairs[0])
    return report


def push_milliseconds(segmenter: Segmenter, pair: Pair) -> float:
    """The median time to push a frame of a swaying camera and read its label, while an answer is under way."""
    lefts = panned(pair[0], PUSHES)
    rights = itertools.repeat(None) if pair[1] is None else panned(pair[1], PUSHES)
    times = []
    with segmenter.stream(latency=PUSH_LATENCY) as camera:
        for number, (left, right) in enumerate(zip(lefts, rights, strict=False)):
            start = time.perf_counter()
            if result := camera.push(left, right, stamp=number / PUSH_RATE):
                _ = result.label
                times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times or np.nan))


def agreement(segmenter: Segmenter, pair: Pair) -> float:
    """The share of pixels with the label that plain float32 on the CPU gives them, with the same matcher."""
    plain = {"device": "cpu", "engine": "torch", "precision": "float32"}
    if segmenter.settings.matcher == "auto" and "cuda" in segmenter.description:
        plain["matcher"] = "census"
    return float(
        (segmenter.segment(*pair).label == Segmenter(**{**segmenter.given, **plain}).segment(*pair).label).mean()
    )


def _timed(segmenter: Segmenter) -> Contender:
    return lambda left, right: segmenter.segment(left, right).seconds
