"""Subscriptions that follow what a topic's publishers offer. Call `refresh` a few times a second."""

import importlib
import time
from collections import deque
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_COMPRESSED = "sensor_msgs/msg/CompressedImage"
_EVENTS = importlib.import_module("rclpy.event_handler" if find_spec("rclpy.event_handler") else "rclpy.qos_event")
_RECENT_SECONDS = 5.0


class MatchedSubscription:
    """Reliable unless a publisher is best-effort, which a reliable subscriber would not hear at all.

    Where Image is asked for, a CompressedImage on the topic or under it serves if nobody publishes the raw one.
    """

    def __init__(self, node: Node, kind: Any, name: str, callback: Callable[[Any], None], depth: int = 3) -> None:
        self.topic: str = node.resolve_topic_name(name)
        self.publishers: list[Any] = []
        self._node, self._kind, self._name, self._callback, self._depth = node, kind, name, callback, depth
        self.last: Any = None
        self.last_at = self.count = 0  # when it came, by the node's clock, and how many have
        self.lost = 0  # messages that were sent and never came
        self._recent: deque[tuple[float, int, int]] = deque(maxlen=1000)  # when, how many came, how many were lost
        self._source = name
        self._subscription: Any = None
        self._shape: tuple[Any, str, Any] | None = None

    def look(self) -> bool:
        """Whether anybody publishes. Needs no subscription, so it wakes no publisher that works on demand."""
        # By the name before remapping, which rclpy would apply to `topic` a second time.
        self.publishers = self._node.get_publishers_info_by_topic(self._name)
        self._source = self._name
        if self._kind is Image and not self.publishers:
            for transport in ("compressed", "compressedDepth"):
                if publishers := self._node.get_publishers_info_by_topic(f"{self.topic}/{transport}"):
                    self.publishers, self._source = publishers, f"{self.topic}/{transport}"
        return bool(self.publishers)

    def refresh(self, reliability: str = "auto") -> None:
        self.look()
        is_compressed = self._kind is Image and any(other.topic_type == _COMPRESSED for other in self.publishers)
        offered = "best_effort" if self.lossy else "reliable"
        policy = ReliabilityPolicy[(offered if reliability == "auto" else reliability).upper()]
        shape = (CompressedImage if is_compressed else self._kind, self._source, policy)
        if shape != self._shape:
            self.close()
            self._subscription = self._subscribe(*shape[:2], QoSProfile(depth=self._depth, reliability=policy))
            self._shape = shape

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._shape = None

    def why_silent(self) -> str:
        if not self.publishers:
            return "nobody publishes it"
        kind, _, policy = self._shape or (self._kind, "", None)
        if not any(other.topic_type.endswith(f"/{kind.__name__}") for other in self.publishers):
            return f"it carries {self.publishers[0].topic_type}, not {kind.__name__}"
        if not self.lossy:
            return "its publisher sends nothing"
        if policy == ReliabilityPolicy.RELIABLE:
            return "its publisher is best-effort, and the parameter reliability asks for reliable"
        return "its best-effort publisher sends nothing, or its frames are lost: see config/fastdds.xml"

    @property
    def lossy(self) -> bool:
        return any(other.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for other in self.publishers)

    @property
    def lost_share(self) -> float:
        """Of the messages of the last few seconds."""
        recent = [counts for at, *counts in self._recent if time.monotonic() - at < _RECENT_SECONDS]
        return sum(lost for _, lost in recent) / max(1, sum(map(sum, recent)))

    def _lose(self, event: Any) -> None:
        self.lost += event.total_count_change
        self._recent.append((time.monotonic(), 0, event.total_count_change))

    def _take(self, message: Any) -> None:
        self._recent.append((time.monotonic(), 1, 0))
        self.last, self.last_at, self.count = message, self._node.get_clock().now().nanoseconds, self.count + 1
        self._callback(message)

    def _subscribe(self, kind: Any, name: str, qos: QoSProfile) -> Any:
        def subscribe(on_loss: Callable[[Any], None] | None) -> Any:
            # rclpy's own warning of a QoS mismatch would be out of date by the next refresh.
            events = _EVENTS.SubscriptionEventCallbacks(message_lost=on_loss, use_default_callbacks=False)
            return self._node.create_subscription(kind, name, self._take, qos, event_callbacks=events)

        try:
            return subscribe(self._lose)
        except _EVENTS.UnsupportedEventTypeError:  # not every middleware counts them
            return subscribe(None)


class StateSubscription(MatchedSubscription):
    """For a topic whose last message holds: also fetches what was latched. A message may arrive twice."""

    def __init__(self, node: Node, kind: Any, name: str, callback: Callable[[Any], None]) -> None:
        super().__init__(node, kind, name, callback, depth=10)
        self._latched: dict[Any, Any] = {}

    def refresh(self, reliability: str = "auto") -> None:
        super().refresh(reliability)
        # A second subscription, as a latched one is deaf to volatile publishers. It stays, or history would return.
        for offer in (other.qos_profile for other in self.publishers):
            if offer.durability == DurabilityPolicy.TRANSIENT_LOCAL and offer.reliability not in self._latched:
                qos = QoSProfile(depth=self._depth, durability=offer.durability, reliability=offer.reliability)
                self._latched[offer.reliability] = self._subscribe(self._kind, self._name, qos)
