"""The other end of the wire: plays a camera to a node and collects its answers, for the demo, scripts and tests."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String

from sense_ros.arrays import Rgb
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.optics import IDENTITY
from sense_ros.errors import SenseError
from sense_ros.nodes.ros_messages import fill, message_class
from sense_ros.nodes.subscriptions import LATCHED
from sense_ros.outputs.legend import time_fields
from sense_ros.outputs.messages import LEGEND_TYPES, NODE_OUTPUTS, image_fields

T = TypeVar("T")


def stay_on_this_machine() -> None:
    """Keeps made-up camera topics away from any robot on the network. Call before ROS starts."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


@contextmanager
def node_process(
    namespace: str, parameters: Mapping[str, Any], log: IO[str] | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs the node of the model in `parameters`, and stops it as Ctrl-C would."""
    command = [sys.executable, "-m", "sense_ros.nodes.main", parameters.get("model", "sense").lower()]
    command += ["--ros-args", "-r", f"__ns:={namespace}"]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def image_message(pixels: Rgb, stamp: int, encoding: str = "rgb8", frame_id: str = "left_optical") -> Image:
    return fill(Image(), image_fields(pixels, encoding, {"stamp": time_fields(stamp), "frame_id": frame_id}))


def camera_infos(calibration: Calibration) -> tuple[CameraInfo, CameraInfo]:
    """What the driver of that rectified rig would publish."""
    width, height = calibration.size or (0, 0)
    fx, fy, cy = calibration.fx, calibration.fy, calibration.cy

    def info(cx: float, tx: float) -> CameraInfo:
        k, p = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0], [fx, 0.0, cx, tx, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0]
        return CameraInfo(width=width, height=height, distortion_model="plumb_bob", d=[0.0] * 5, k=k, r=IDENTITY, p=p)

    return info(calibration.cx, 0.0), info(calibration.cx - calibration.cx_offset, -fx * calibration.baseline)


class Client:
    """A node in `namespace` that spins only while it waits. `watched` is a process whose end stops any wait."""

    def __init__(
        self, namespace: str = "", watched: "subprocess.Popen[bytes] | None" = None, name: str = "sense"
    ) -> None:
        self._context = rclpy.Context()
        self._context.init(args=[])
        self.node = rclpy.create_node(
            f"sense_client_{uuid.uuid4().hex[:8]}", namespace=namespace, context=self._context
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._watched, self._name = watched, name
        self._publishers: dict[str, Any] = {}

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def advertise(self, topic: str, kind: Any, qos: QoSProfile | int = 5) -> Any:
        """Replaces the topic's earlier publisher, as a restart of the camera would."""
        self.withdraw(topic)
        self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def withdraw(self, *topics: str) -> None:
        for topic in self._publishers.keys() & topics:
            self.node.destroy_publisher(self._publishers.pop(topic))

    def send(self, topic: str, message: Any, qos: QoSProfile | int = 5) -> None:
        (self._publishers.get(topic) or self.advertise(topic, type(message), qos)).publish(message)

    def send_pair(self, left: Rgb, right: Rgb, stamp: int) -> None:
        self.send("left/image_rect", image_message(left, stamp))
        self.send("right/image_rect", image_message(right, stamp, frame_id="right_optical"))

    def send_query(self, text: str) -> None:
        self.send(f"{self._name}/query", String(data=text), LATCHED)

    def send_calibration(self, calibration: Calibration) -> None:
        for side, info in zip(("left", "right"), camera_infos(calibration), strict=True):
            self.send(f"{side}/camera_info", info, LATCHED)

    def listen(self, output: str, keep: int = 100) -> deque[Any]:
        """The latest messages on one of the node's outputs."""
        messages: deque[Any] = deque(maxlen=keep)
        self.subscribe(output, lambda message: messages.append(message))  # rclpy needs a signature
        return messages

    def subscribe(self, output: str, callback: Callable[[Any], None]) -> None:
        type_name, qos = (LEGEND_TYPES[output], LATCHED) if output in LEGEND_TYPES else (NODE_OUTPUTS[output].type, 5)
        self.node.create_subscription(message_class(type_name), f"{self._name}/{output}", callback, qos)

    def listen_to_health(self) -> deque[dict[str, Any]]:
        """The node's latest statuses, each as its values with `level` and `message`."""
        statuses: deque[dict[str, Any]] = deque(maxlen=100)
        name = self.node.resolve_topic_name(self._name).lstrip("/")

        def take(array: DiagnosticArray) -> None:
            for status in (status for status in array.status if status.name == name):
                values = {value.key: value.value for value in status.values}
                statuses.append({**values, "level": status.level[0], "message": status.message})

        self.node.create_subscription(DiagnosticArray, "/diagnostics", take, 10)
        return statuses

    def spin(self, seconds: float, until: Callable[[], Any] = lambda: False) -> None:
        end = time.monotonic() + seconds
        while not until() and (remaining := end - time.monotonic()) > 0:
            if self._watched and self._watched.poll() is not None:
                raise SenseError(f"the node has stopped, with status {self._watched.returncode}")
            self._executor.spin_once(timeout_sec=min(remaining, 0.05))

    def wait_for(
        self,
        condition: Callable[[], T],
        what: str,
        timeout: float = 120,
        repeat: Callable[[], Any] = lambda: None,
        period: float = 0.5,
    ) -> T:
        """Spins until `condition` gives something true, and returns that. Calls `repeat` every `period` meanwhile."""
        end = time.monotonic() + timeout
        while not (found := condition()):
            if time.monotonic() > end:
                raise SenseError(f"waited {timeout:g} s for {what}")
            repeat()
            self.spin(period, until=condition)
        return found
