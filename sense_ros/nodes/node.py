"""The lifecycle node: one network, and a stream on it for each camera."""

from __future__ import annotations

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from sense_ros.errors import SenseError
from sense_ros.nodes.camera import Camera
from sense_ros.nodes.parameters import Parameters

if TYPE_CHECKING:
    from sense_ros.inference.segmenter import Segmenter

logger = logging.getLogger(__name__)
T = TypeVar("T")


class SegmentationNode(LifecycleNode):
    """Named after the model that it starts with. Configuring loads it, and activating subscribes to the images."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._segmenter: Segmenter | None = None
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.parameters = Parameters(self, name, self._change_settings)
        self._cameras = [Camera(self, camera, self.parameters) for camera in self.parameters.node.camera_names]
        # Sim time may stand still or go back, and silence must be reported all the same.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(0.2, self._refresh, clock=steady)
        self._health_timer = self.create_timer(1.0, self._publish_health, clock=steady)
        self._refresh()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        from sense_ros.inference.engines.engine import Engine
        from sense_ros.inference.segmenter import Segmenter

        logger.info("loading the model")
        Engine.background = True
        try:
            self._segmenter = _aside(lambda: Segmenter(**self.parameters.for_segmenter))
            logger.info("running on %s", self._segmenter.description)
            for camera in self._cameras:
                camera.open(self._segmenter)
        except Exception as error:  # rclpy would swallow it without a word
            self.report(f"cannot configure: {error}", None if isinstance(error, SenseError) else error)
            self.on_cleanup(state)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        for camera in self._cameras:
            camera.activate()
        self._health_timer.reset()  # what was sent during the load gets its turn before it is called missing
        self._refresh()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        for camera in self._cameras:
            camera.deactivate()
        self._refresh()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        for camera in self._cameras:
            camera.deactivate()
            camera.close()
        self._segmenter = None
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        self.on_cleanup(None)
        super().destroy_node()

    def report(self, message: str, trace: Exception | None) -> None:
        """An error of the whole node, which every camera's status shows."""
        for camera in self._cameras:
            camera.health.report(logging.ERROR, message, trace, is_logged=camera is self._cameras[0])

    def _change_settings(self, shared: dict[str, Any], own: dict[str, dict[str, Any]]) -> None:
        if (segmenter := self._segmenter) is None:
            return
        before = segmenter.setup.network
        by_stream = {camera.stream: own[camera.name] for camera in self._cameras if camera.stream}
        _aside(lambda: segmenter.change(shared, by_stream))
        if segmenter.setup.network is not before:
            logger.info("running on %s", segmenter.description)
        for camera in self._cameras:
            if "queries" in own[camera.name]:
                camera.query.follow_parameter()

    def _refresh(self) -> None:
        for camera in self._cameras:
            camera.refresh()

    def _publish_health(self) -> None:
        array = DiagnosticArray(status=[camera.status() for camera in self._cameras])
        array.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(array)


def _aside(job: Callable[[], T]) -> T:
    """In another thread, because only the main one hears signals, and not while it is inside a download."""
    with ThreadPoolExecutor(1, "sense-loading") as thread:
        return thread.submit(job).result()
