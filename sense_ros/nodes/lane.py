"""A thread that never falls behind."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class Lane:
    """At most one job waits: the newest."""

    def __init__(self, name: str) -> None:
        self._thread, self._lock = ThreadPoolExecutor(1, name), threading.Lock()
        self._waiting: Callable[[], None] | None = None
        self._unfinished = 0

    @property
    def is_busy(self) -> bool:
        return self._unfinished > 0

    def offer(self, job: Callable[[], None]) -> bool:
        """Whether it took the place of another."""
        with self._lock:
            displaced, self._waiting = self._waiting, job
            if displaced is None:
                self._unfinished += 1
                self._thread.submit(self._work)
        return displaced is not None

    def wait(self) -> None:
        self._thread.submit(int).result()

    def _work(self) -> None:
        with self._lock:
            job, self._waiting = self._waiting, None
        try:
            assert job is not None
            job()
        finally:
            with self._lock:
                self._unfinished -= 1
