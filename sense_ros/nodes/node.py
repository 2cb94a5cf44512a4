"""The lifecycle node: camera and query in, one worker, outputs and diagnostics out."""

import logging
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from sense_ros.camera.topics import NODE_TOPICS
from sense_ros.errors import SenseError
from sense_ros.nodes.camera_input import CameraInput
from sense_ros.nodes.health import Health
from sense_ros.nodes.parameters import Parameters
from sense_ros.nodes.publishers import Publishers
from sense_ros.nodes.query_input import QueryInput
from sense_ros.nodes.worker import Worker

logger = logging.getLogger(__name__)


class SegmentationNode(LifecycleNode):
    """Named after the model that it starts with. Configuring loads it, and activating subscribes to the images."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.health = Health(self)
        self._outputs = Publishers(self)
        self._worker = Worker(self._outputs, self.health, self.get_clock())
        self.parameters = Parameters(self, name, self._change_settings)
        self._query = QueryInput(self, self.parameters, self.health, self._worker.look_for)
        self._camera = CameraInput(self, NODE_TOPICS.used, self._worker.offer)
        # Sim time may stand still or go back, and silence must be reported all the same.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(0.2, self._follow_publishers, clock=steady)
        self._health_timer = self.create_timer(1.0, self._publish_health, clock=steady)
        self._follow_publishers()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        logger.info("loading the model")
        try:
            segmenter = self._worker.load(self.parameters.for_segmenter)
        except Exception as error:  # rclpy would swallow it without a word
            self.health.report(logging.ERROR, f"cannot configure: {error}", trace=not isinstance(error, SenseError))
            return TransitionCallbackReturn.FAILURE
        logger.info("running on %s", segmenter.description)
        self._query.start(segmenter.check_queries, segmenter.vocabulary)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._worker.start()
        self._health_timer.reset()  # what was sent during the load gets its turn before it is called missing
        self._follow_publishers()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._worker.stop()
        self._follow_publishers()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._query.stop()
        self._worker.segmenter = None
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        self._worker.stop()
        super().destroy_node()

    def _change_settings(self, changes: dict[str, Any]) -> None:
        if (segmenter := self._worker.segmenter) is None:
            return
        before = segmenter.description
        self._worker.call(partial(segmenter.configure, **changes))
        if segmenter.description != before:
            logger.info("running on %s", segmenter.description)
        if "queries" in changes:
            self._query.follow_parameter(segmenter.vocabulary)

    def _follow_publishers(self) -> None:
        self._query.subscription.refresh()
        self._camera.refresh(self.parameters.settings, self.parameters.node, self._worker.active)

    def _publish_health(self) -> None:
        segmenter, wanted = self._worker.segmenter, self._outputs.wanted()
        if segmenter is None or not self._worker.active:
            self.health.publish("inactive", [], {})
            return
        warnings = list(self._camera.warnings(needs_3d="points" in wanted or "markers" in wanted))
        if not self._query.vocabulary:
            warnings.append(f"no queries: publish words on {self._query.subscription.topic}, or set the parameter")
        values = {"queries": len(self._query.vocabulary), "engine": segmenter.description, **self._camera.values()}
        self.health.publish("ok" if wanted else "idle: no output has a subscriber", warnings, values)
