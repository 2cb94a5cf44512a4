"""One camera's output topics."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.qos_overriding_options import QoSOverridingOptions

from sense_ros.camera.assembler import Shot
from sense_ros.nodes.ros_messages import fill, message_class
from sense_ros.nodes.subscriptions import LATCHED
from sense_ros.outputs.messages import LEGEND_TYPES, NODE_OUTPUTS, Fields, Legends, header_of
from sense_ros.queries import Vocabulary

if TYPE_CHECKING:
    from sense_ros.inference.result import Result


class Publishers:
    """Any thread may call it."""

    def __init__(self, node: Node, folder: PurePosixPath) -> None:
        self._legends, self._announcing = Legends(), threading.Lock()
        # Reliable, so that rviz sees them; shallow, so that a slow subscriber loses old frames and holds up nothing.
        overridable = QoSOverridingOptions.with_default_policies()
        self._publishers = {
            name: node.create_publisher(
                message_class(output.type), str(folder / name), QoSProfile(depth=2), qos_overriding_options=overridable
            )
            for name, output in NODE_OUTPUTS.items()
        }
        for name, type_name in LEGEND_TYPES.items():
            if find_spec(type_name.split("/")[0]):
                self._publishers[name] = node.create_publisher(message_class(type_name), str(folder / name), LATCHED)

    def wanted(self, names: Iterable[str] = NODE_OUTPUTS) -> list[str]:
        return [name for name in names if self._publishers[name].get_subscription_count()]

    def announce(self, vocabulary: Vocabulary, threshold: float, index: int, shot: Shot | None = None) -> bool:
        """The legend from the frame numbered `index` on. False if newer words have been announced."""
        with self._announcing:
            legends = self._legends.due(vocabulary, threshold, index, shot)
            for name, fields in (legends or {}).items():
                self._send(name, fields)
        return legends is not None

    def publish(self, names: Iterable[str], result: Result, shot: Shot) -> None:
        header = header_of(shot)
        for name in self.wanted(names):
            fields = NODE_OUTPUTS[name].build(result, header)
            if self.announce(result.vocabulary, result.settings.threshold, shot.index, shot):
                self._send(name, fields)

    def _send(self, name: str, fields: Fields | None) -> None:
        publisher: Any = self._publishers.get(name)
        if fields is not None and publisher:
            publisher.publish(fill(publisher.msg_type(), fields))
