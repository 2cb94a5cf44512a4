"""A real sense_node in a process of its own, and the other end of its wire.

Import it after `pytest.importorskip("rclpy")`.
"""

import itertools
import json
import os
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import numpy as np
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter

from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.nodes.client import Client, node_process
from sense_ros.nodes.parameters import default_of

# Away from domain 0, and from another run of the tests on this machine.
os.environ["ROS_DOMAIN_ID"] = str(10 + os.getpid() % 90)
# On a busy machine the default transport holds a large frame back for seconds.
os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).parents[1] / "config" / "fastdds.xml")

LIGHT = {"preset": "fast", "engine": "torch", "threads": 1}
_namespaces = (f"/test_{os.getpid()}_{index}" for index in itertools.count())
_stamps = itertools.count(1000 * SECOND, SECOND // 10)


def next_stamp():
    return next(_stamps)


def new_namespace():
    return next(_namespaces)


@dataclass
class RunningNode:
    namespace: str
    process: Popen
    parameters: dict
    log_path: Path

    @property
    def log(self):
        return self.log_path.read_text()


@contextmanager
def running_node(namespace=None, base=LIGHT, **parameters):
    """Starts sense_node with `parameters` over `base`, and stops it as Ctrl-C does."""
    namespace, parameters = namespace or new_namespace(), {**base, **parameters}
    with tempfile.NamedTemporaryFile("w") as log, node_process(namespace, parameters, log) as process:
        yield RunningNode(namespace, process, parameters, Path(log.name))


class Wire(Client):
    """Plays the camera to a running node. Parameters that it sets are put back when it closes."""

    def __init__(self, running, camera=""):
        self._node_name = running.parameters.get("model", "sense")
        super().__init__(running.namespace, running.process, f"{self._node_name}/{camera}".rstrip("/"))
        self.running, self._changed, self._heard = running, set(), {}
        self.health = self.listen_to_health()

    def __exit__(self, *error):
        print(self.running.log[-3000:])  # pytest shows it after a failure
        if self._changed and self.running.process.poll() is None:
            self.set(**{name: self.running.parameters.get(name, default_of(name)) for name in self._changed})
        super().__exit__(*error)

    def heard(self, output):
        """The messages on an output, since this was first asked."""
        if output not in self._heard:
            self._heard[output] = self.listen(output)
        return self._heard[output]

    def call(self, kind, service, **fields):
        """Calls one of the node's services."""
        client = self.node.create_client(kind, f"{self._node_name}/{service}")
        self.wait_for(client.service_is_ready, f"the service {service}")
        future = client.call_async(kind.Request(**fields))
        self.wait_for(future.done, f"an answer from {service}")
        self.node.destroy_client(client)
        return future.result()

    def try_to_set(self, **values):
        self._changed |= values.keys()
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(SetParametersAtomically, "set_parameters_atomically", parameters=parameters).result

    def set(self, **values):
        result = self.try_to_set(**values)
        assert result.successful, result.reason

    def legend(self):
        return json.loads(self.wait_for(lambda: self.heard("legend"), "a legend")[-1].data)

    def names(self):
        return [entry["name"] for entry in self.legend()["labels"]]

    def ask(self, *names):
        """Sends a query, and waits until it is in force."""
        self.send_query(json.dumps(names))
        self.wait_for(lambda: self.names() == list(names), f"the legend of {names}")

    def answer(self, send, *outputs, stamps=_stamps):
        """Calls `send(stamp)` until one frame has given all of `outputs`, and returns their messages."""
        queues, sent = [self.heard(output) for output in outputs], set()

        def repeat():
            sent.add(stamp := next(stamps))
            send(stamp)

        def complete():
            by_stamp = [{stamp_of(getattr(m, "markers", [m])[0]): m for m in queue} for queue in queues]
            common = sent.intersection(*by_stamp)
            return common and [messages[max(common)] for messages in by_stamp]

        return self.wait_for(complete, " and ".join(outputs), repeat=repeat)

    def segment(self, left, right, *outputs, calibration=None):
        def send(stamp):
            if calibration:
                self.send_calibration(calibration)
            self.send_pair(left, right, stamp)

        return self.answer(send, *outputs)

    def status(self, text="", repeat=lambda: None):
        """The next diagnostic status whose message holds `text`."""
        self.health.clear()
        found = self.wait_for(
            lambda: [status for status in self.health if text in status["message"]], repr(text), 60, repeat, 0.1
        )
        return found[0]


def pixels_of(image):
    """An output image as an array; fails on padding."""
    element, channels = {"mono8": ("u1", ()), "mono16": ("<u2", ()), "32FC1": ("<f4", ()), "rgb8": ("u1", (3,))}[
        image.encoding
    ]
    return np.frombuffer(image.data, element).reshape(image.height, image.width, *channels)


def points_of(cloud):
    """A cloud as a structured array, by its own description of its fields."""
    layout = {
        "names": [field.name for field in cloud.fields],
        "formats": [{6: "<u4", 7: "<f4"}[field.datatype] for field in cloud.fields],
        "offsets": [field.offset for field in cloud.fields],
        "itemsize": cloud.point_step,
    }
    return np.frombuffer(cloud.data, np.dtype(layout)).reshape(cloud.height, cloud.width)
