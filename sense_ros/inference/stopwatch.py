"""Time per stage."""

import time
from collections import defaultdict

import torch


class Stopwatch:
    """On CUDA it reads events afterwards, so that timing never makes the host wait for the device."""

    def __init__(self, device: torch.device, before: dict[str, float] | None = None) -> None:
        self._device, self._before = device, before or {}
        self._stream = torch.cuda.current_stream(device) if device.type == "cuda" else None
        self._stages: list[str] = []
        self._times: list[float] = []
        self._events: list[torch.cuda.Event] = []
        self._mark()

    def lap(self, stage: str) -> None:
        """Charge the time since the last lap to `stage`."""
        self._stages.append(stage)
        self._mark()

    def resumed(self) -> "Stopwatch":
        """Another, which goes on from these times without the pause since."""
        return Stopwatch(self._device, self.seconds())

    def seconds(self) -> dict[str, float]:
        if self._events:
            self._events[-1].synchronize()
            self._times = [self._events[0].elapsed_time(event) / 1000 for event in self._events]
        totals: dict[str, float] = defaultdict(float, self._before)
        for stage, start, end in zip(self._stages, self._times, self._times[1:], strict=False):
            totals[stage] += end - start
        return dict(totals)

    def _mark(self) -> None:
        if self._stream is None:
            self._times.append(time.perf_counter())
        else:
            self._events.append(self._stream.record_event(torch.cuda.Event(enable_timing=True)))
