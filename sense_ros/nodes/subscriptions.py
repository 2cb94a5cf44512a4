"""Subscriptions that follow what a topic's publishers offer. Call `refresh` a few times a second."""

import importlib
import time
from collections import deque
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from sense_ros.camera.catalogue import IMAGES
from sense_ros.nodes.ros_messages import message_class

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_PACKED_DEPTH = 30  # a lost video packet spoils every frame up to the next key frame
_EVENTS = importlib.import_module("rclpy.event_handler" if find_spec("rclpy.event_handler") else "rclpy.qos_event")
_RECENT_SECONDS = 5.0


class MatchedSubscription:
    """Reliable unless a publisher is best-effort, which a reliable subscriber would not hear at all.

    An image topic may be compressed or video, and the first of `transports` under it serves if nobody publishes it.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        name: str,
        callback: Callable[[Any], None],
        depth: int = 3,
        transports: Sequence[str] = (),
    ) -> None:
        self._transports = transports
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
        for source in (f"{self.topic}/{transport}" for transport in self._transports):
            if not self.publishers and (publishers := self._node.get_publishers_info_by_topic(source)):
                self.publishers, self._source = publishers, source
        return bool(self.publishers)

    def refresh(self, reliability: str = "auto") -> None:
        self.look()
        packed = next(filter(_is_installed, self._packed_types()), None)
        offered = "best_effort" if self.lossy else "reliable"
        policy = ReliabilityPolicy[(offered if reliability == "auto" else reliability).upper()]
        shape = (message_class(packed) if packed else self._kind, self._source, policy)
        if shape != self._shape:
            self.close()
            qos = QoSProfile(depth=_PACKED_DEPTH if packed else self._depth, reliability=policy)
            self._subscription = self._subscribe(*shape[:2], qos)
            self._shape = shape

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._shape = None

    def why_silent(self) -> str:
        if not self.publishers:
            return "nobody publishes it"
        if (packed := self._packed_types()) and not any(map(_is_installed, packed)):
            return f"it carries video, which needs the package {packed[0].partition('/')[0]}"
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

    def _packed_types(self) -> list[str]:
        return [other.topic_type for other in self.publishers if self._transports and other.topic_type in IMAGES[1:]]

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


def _is_installed(type_name: str) -> bool:
    return find_spec(type_name.partition("/")[0]) is not None


class StateSubscription(MatchedSubscription):
    """For a topic whose last message holds: also fetches what was latched. A message may arrive twice."""

    def __init__(self, node: Node, kind: Any, name: str, callback: Callable[[Any], None], depth: int = 10) -> None:
        super().__init__(node, kind, name, callback, depth)
        self._latched: dict[Any, Any] = {}

    def refresh(self, reliability: str = "auto") -> None:
        super().refresh(reliability)
        # A second subscription, as a latched one is deaf to volatile publishers. It stays, or history would return.
        for offer in (other.qos_profile for other in self.publishers):
            if offer.durability == DurabilityPolicy.TRANSIENT_LOCAL and offer.reliability not in self._latched:
                qos = QoSProfile(depth=self._depth, durability=offer.durability, reliability=offer.reliability)
                self._latched[offer.reliability] = self._subscribe(self._kind, self._name, qos)
