"""The nodes' entry points: start, spin, and stop cleanly."""

import logging
import os
import signal
import sys
import threading

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from sense_ros.errors import SenseError
from sense_ros.nodes.node import SegmentationNode
from sense_ros.nodes.parameter_files import refuse_misaddressed_files
from sense_ros.process import spare_full_collections, usable_cores

logger = logging.getLogger("sense_ros")

# A download or an engine build cannot be interrupted, and launch kills a node that takes 5 s to stop.
_SECONDS_TO_STOP = 4.0


class RosLogHandler(logging.Handler):
    def __init__(self, ros_logger_name: str) -> None:
        super().__init__()
        self.target = rclpy.logging.get_logger(ros_logger_name)

    def emit(self, record: logging.LogRecord) -> None:
        # A line for each level, because rclpy ties a severity to the line that logs.
        if record.levelno >= logging.ERROR:
            self.target.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self.target.warning(self.format(record))
        else:
            self.target.info(self.format(record))


def sense_node() -> int:
    return run_node("sense")


def devlmatch_node() -> int:
    return run_node("devlmatch")


def run_node(name: str) -> int:
    spare_full_collections()
    # OpenCV's threads spin while they wait for each other, on cores that the network keeps busy.
    cv2.setNumThreads(max(1, usable_cores() // 2))
    stopping = _stop_on_signals()
    try:
        # Ours instead of rclpy's, which would shut the context down under our threads.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # a parameter file or an argument that rcl cannot read
        print(f"{name}: {str(error).partition(', at /')[0]}", file=sys.stderr)
        return 1
    handler = RosLogHandler(name)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        node = SegmentationNode(name)
        handler.target = node.get_logger()
        refuse_misaddressed_files(sys.argv, node.get_fully_qualified_name())
        status = _spin(node, stopping)
        node.destroy_node()
    except SenseError as error:
        logger.error("%s", error)
        status = 1
    rclpy.shutdown()
    return status


def _spin(node: SegmentationNode, stopping: threading.Event) -> int:
    if node.parameters.node.autostart:
        if node.trigger_configure() != TransitionCallbackReturn.SUCCESS:
            return 1
        node.trigger_activate()
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stopping.is_set():
        try:
            executor.spin_once(timeout_sec=0.2)
        except Exception as error:
            # rclpy raises here for a lifecycle transition that the state forbids, and for text that is not UTF-8.
            node.report(f"dropped a message or request: {error!r:.300}", error)
    executor.shutdown()
    return 0


def _stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    deadline = threading.Timer(_SECONDS_TO_STOP, os._exit, [0])
    deadline.daemon = True

    def stop(*_: object) -> None:
        # Under launch, Ctrl-C arrives twice.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        stopping.set()
        deadline.start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return stopping


if __name__ == "__main__":
    sys.exit(run_node(sys.argv[1]))
