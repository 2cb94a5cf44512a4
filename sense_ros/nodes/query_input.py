"""A camera's query topic."""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from rclpy.node import Node
from std_msgs.msg import String

from sense_ros.errors import SenseError
from sense_ros.nodes.health import Health
from sense_ros.nodes.subscriptions import StateSubscription

if TYPE_CHECKING:
    from sense_ros.inference.streams.stream import Stream


class QueryInput:
    """The topic and the `queries` parameter both set a stream's words, and the later one wins."""

    def __init__(self, node: Node, topic: str, health: Health, most_changes: Callable[[], int]) -> None:
        self.subscription = StateSubscription(node, String, topic, lambda message: self._take(message.data))
        self._health, self._most_changes = health, most_changes
        self._stream: Stream | None = None
        self._text: str | None = None  # the topic's, while it is in force or waits for the model
        self._changed_at: deque[float] = deque()

    def start(self, stream: Stream) -> None:
        self._stream, early = stream, self._text
        self.follow_parameter()
        if early is not None:
            self._take(early)

    def stop(self) -> None:
        self._stream = None

    def follow_parameter(self) -> None:
        self._text = None
        self._log_words()

    def _take(self, text: str) -> None:
        if self._stream is not None and text != self._text:
            before = self._stream.vocabulary
            try:
                self._check_rate()
                self._stream.look_for(text if text.strip() else ())
            except SenseError as error:
                self._health.count("queries_refused")
                self._health.report(logging.WARNING, f"refused a query: {error}")
                return
            if self._stream.vocabulary != before:
                self._changed_at.append(time.monotonic())
                self._log_words()
        self._text = text

    def _check_rate(self) -> None:
        while self._changed_at and time.monotonic() - self._changed_at[0] > 1:
            self._changed_at.popleft()
        if len(self._changed_at) >= (limit := self._most_changes()):
            raise SenseError(f"the limit is {limit} changes a second (max_query_rate)")

    def _log_words(self) -> None:
        if self._stream and self._stream.vocabulary:
            names = ", ".join(query.name for query in self._stream.vocabulary)
            self._health.log(logging.INFO, f"looking for: {names:.200}")
