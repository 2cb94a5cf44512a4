"""One of the node's cameras: its topics, its words, its stream and its health."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from sense_ros.camera.assembler import Shot
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.camera.topics import NODE_TOPICS
from sense_ros.nodes.camera_input import CameraInput
from sense_ros.nodes.delivery import Delivery
from sense_ros.nodes.health import Health
from sense_ros.nodes.parameters import Parameters
from sense_ros.nodes.publishers import Publishers
from sense_ros.nodes.query_input import QueryInput

if TYPE_CHECKING:
    from sense_ros.inference.segmenter import Segmenter
    from sense_ros.inference.streams.stream import Stream

_NEED_3D = ("points", "live/points", "markers")


class Camera:
    """Its topics lie under `name`, which is empty for a node's only camera. Call it from the executor."""

    def __init__(self, node: Node, name: str, parameters: Parameters) -> None:
        self.name, self._parameters, self._clock = name, parameters, node.get_clock()
        self.stream: Stream | None = None
        self.health = Health(node.get_fully_qualified_name(), name)
        private = PurePosixPath("~", name)
        self._publishers = Publishers(node, private)
        self._delivery = Delivery(self._publishers, self.health, self._clock)
        self.query = QueryInput(node, f"{private}/query", self.health, lambda: parameters.inputs[name].max_query_rate)
        topics = {role: str(PurePosixPath(name, topic)) for role, topic in NODE_TOPICS.used.items()}
        self._input = CameraInput(node, topics, self._offer)

    def open(self, segmenter: Segmenter) -> None:
        self.stream = segmenter.stream(listener=self._delivery.take_answer)
        self.stream.configure(**self._parameters.for_stream(self.name))
        self.query.start(self.stream)

    def close(self) -> None:
        self.query.stop()
        if self.stream:
            self.stream.close()
        self.stream = None

    def activate(self) -> None:
        self._delivery.is_active = True

    def deactivate(self) -> None:
        self._delivery.stop()

    def refresh(self) -> None:
        """Follows the publishers and the parameters, and announces new words if no answer is about to."""
        settings, inputs = self._parameters.settings[self.name], self._parameters.inputs[self.name]
        self.query.subscription.refresh()
        self._input.refresh(settings, inputs, self._delivery.is_active)
        if self.stream and self._delivery.is_active and not (self.stream.pace.is_busy or self._delivery.is_busy):
            self._publishers.announce(self.stream.vocabulary, settings.threshold, self._input.assembler.lefts)

    def status(self) -> DiagnosticStatus:
        if self.stream is None or not self._delivery.is_active:
            return self.health.status("inactive", [], {})
        setup = self.stream.plan.setup
        warnings = list(self._input.warnings(needs_3d=bool(self._publishers.wanted(_NEED_3D))))
        warnings += setup.network.engine.faults
        if not setup.vocabulary:
            warnings.append(f"no queries: publish words on {self.query.subscription.topic}, or set the parameter")
        values = {"queries": len(setup.vocabulary), "engine": setup.network.description, **self._input.values()}
        state = "ok" if self._publishers.wanted() else "idle: no output has a subscriber"
        return self.health.status(state, warnings, values)

    def _offer(self, shot: Shot) -> None:
        self.health.count("frames_received")
        if self.stream and self._delivery.is_active and self.stream.vocabulary and self._publishers.wanted():
            # Some drivers leave the stamp at 0, and an answer must grow old all the same.
            stamp = stamp_of(shot) or self._clock.now().nanoseconds
            moment = self.stream.offer(shot.decode, stamp / SECOND, source=shot)
            if moment.displaced_another:
                self.health.count("frames_dropped")
            self._delivery.take_frame(self.stream, moment)
