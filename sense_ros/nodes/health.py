"""Counts, timings and problems, for /diagnostics and for a log that does not repeat itself."""

import logging
import re
import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

logger = logging.getLogger(__name__)

_SHOWN_SECONDS = 5.0  # for which a passing problem stays in the status
_QUIET_SECONDS = 30.0  # before the same problem is logged again
_RATE_SECONDS = 10.0
_MOST_PROBLEMS = 50
_LEVELS = {logging.ERROR: DiagnosticStatus.ERROR, logging.WARNING: DiagnosticStatus.WARN}
_COUNTS = ("frames_received", "frames_served", "frames_dropped", "frames_refused", "queries_refused")


class Health:
    """One camera's. Any thread may call it."""

    def __init__(self, node_name: str, camera: str) -> None:
        self._name, self._log_prefix = f"{node_name}/{camera}".strip("/"), camera and f"{camera}: "
        self._lock = threading.Lock()
        self._counts = Counter(dict.fromkeys(_COUNTS, 0))
        self._served_at: dict[str, deque[float]] = {prefix: deque(maxlen=2000) for prefix in ("", "live_")}
        self._seconds: dict[str, float] = {}
        self._problems: dict[str, tuple[int, str, float]] = {}
        self._logged_at: dict[str, float] = {}

    def count(self, name: str) -> None:
        with self._lock:
            self._counts[name] += 1

    def served(self, prefix: str, seconds: Mapping[str, float]) -> None:
        """`prefix` is empty for the network's own answers, and "live_" for those at camera rate."""
        with self._lock:
            self._served_at[prefix].append(time.monotonic())
            self._seconds |= {prefix + name: value for name, value in seconds.items()}

    def report(self, level: int, message: str, trace: Exception | None = None, is_logged: bool = True) -> None:
        """Something that has just happened."""
        with self._lock:
            if is_logged:
                self._log_rarely(level, message, trace)
            self._problems[_kind(message)] = (level, message, time.monotonic())
            if len(self._problems) > _MOST_PROBLEMS:
                del self._problems[next(iter(self._problems))]

    def status(self, state: str, warnings: Iterable[str], values: Mapping[str, Any]) -> DiagnosticStatus:
        """`warnings` hold at this moment; `state` is shown where nothing is wrong."""
        now = time.monotonic()
        with self._lock:
            problems = [(logging.WARNING, warning) for warning in warnings]
            for problem in problems:
                self._log_rarely(*problem)
            problems += [(level, text) for level, text, at in self._problems.values() if now - at < _SHOWN_SECONDS]
            values = {
                **{f"{prefix}rate_hz": f"{_rate(times, now):.2f}" for prefix, times in self._served_at.items()},
                **{f"{name}_ms": f"{1000 * seconds:.1f}" for name, seconds in self._seconds.items()},
                **self._counts,
                **values,
            }
        problems.sort(key=lambda problem: -problem[0])
        return DiagnosticStatus(
            level=_LEVELS[problems[0][0]] if problems else DiagnosticStatus.OK,
            name=self._name,
            message="; ".join(message for _, message in problems) or state,
            hardware_id="none",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )

    def log(self, level: int, message: str, trace: Exception | None = None) -> None:
        logger.log(level, "%s%s", self._log_prefix, message, exc_info=trace)

    def _log_rarely(self, level: int, message: str, trace: Exception | None = None) -> None:
        now = time.monotonic()
        self._logged_at = {kind: at for kind, at in self._logged_at.items() if now - at < _QUIET_SECONDS}
        if _kind(message) not in self._logged_at and len(self._logged_at) < _MOST_PROBLEMS:
            self._logged_at[_kind(message)] = now
            self.log(level, message, trace)


def _rate(times: Iterable[float], now: float) -> float:
    recent = [at for at in times if now - at < _RATE_SECONDS]
    return (len(recent) - 1) / (recent[-1] - recent[0]) if len(recent) > 1 else 0


def _kind(message: str) -> str:
    """Messages that differ only in their numbers are one problem."""
    return re.sub(r"\d[\d.,]*", "", message)
