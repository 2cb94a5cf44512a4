"""The content of every output topic, as plain fields from which rclpy's and rosbags' messages are filled."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.outputs.legend import legend, time_fields
from sense_ros.queries import Vocabulary

if TYPE_CHECKING:
    from sense_ros.inference.result import Result

# A nested message is a dict, a sequence of messages a list, and uint8[] a flat array. What is left out is zero.
Fields: TypeAlias = dict[str, Any]

_UINT32, _FLOAT32 = 6, 7  # PointField
_CUBE, _TEXT, _DELETE_ALL = 1, 9, 3  # Marker
_POINT = np.dtype([("xyz", "V12"), ("rgb", "<u4"), ("label", "<u4")])


def header_of(message: Any) -> Fields:
    return {"stamp": time_fields(stamp_of(message)), "frame_id": message.header.frame_id}


def image_fields(pixels: NDArray[Any], encoding: str, header: Fields) -> Fields:
    height, width = pixels.shape[:2]
    data = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)
    step = data.size // height
    return {"header": header, "height": height, "width": width, "encoding": encoding, "step": step, "data": data}


def _label(result: Result, header: Fields) -> Fields:
    return image_fields(result.label, f"mono{8 * result.label.itemsize}", header)


def _mask(result: Result, header: Fields) -> Fields:
    return image_fields(result.mask.view(np.uint8) * np.uint8(255), "mono8", header)


def _confidence(result: Result, header: Fields) -> Fields:
    return image_fields(cv2.convertScaleAbs(result.confidence, alpha=255), "mono8", header)


def _overlay(result: Result, header: Fields) -> Fields:
    return image_fields(result.overlay, "rgb8", header)


def _disparity(result: Result, header: Fields) -> Fields:
    geometry, disparity = result.geometry, result.disparity
    focal, baseline = float(geometry.focal or 0), float(geometry.baseline or 0)
    if focal and baseline and geometry.depth is not None:
        # The message promises depth = f * t / d, so the cameras' cx offset must be out of d.
        disparity = focal * baseline / geometry.depth
    # Unknown is below min_disparity, by the message's rule.
    disparity = np.fmax(disparity, -1, dtype=np.float32)
    height, width = disparity.shape
    return {
        "header": header,
        "image": image_fields(disparity, "32FC1", header),
        "f": focal,
        "t": baseline,
        "valid_window": {"width": width, "height": height},
        "max_disparity": max(float(disparity.max()), 1.0),
        "delta_d": 1 / 16,
    }


def _points(result: Result, header: Fields) -> Fields | None:
    """PCL's PointXYZRGBL, packed."""
    if result.geometry.points is None:
        return None
    height, width = result.label.shape
    cloud = np.empty((height, width), _POINT)
    cloud["xyz"] = np.ascontiguousarray(result.geometry.points, "<f4").view("V12")[..., 0]
    cloud["rgb"] = cv2.cvtColor(result.sight.left, cv2.COLOR_RGB2BGRA).view("<u4")[..., 0] & 0xFFFFFF
    cloud["label"] = result.label
    return {
        "header": header,
        "height": height,
        "width": width,
        "fields": [
            {"name": name, "offset": 4 * place, "datatype": _UINT32 if name == "label" else _FLOAT32, "count": 1}
            for place, name in enumerate(("x", "y", "z", "rgb", "label"))
        ],
        "point_step": _POINT.itemsize,
        "row_step": _POINT.itemsize * width,
        "data": cloud.reshape(-1).view(np.uint8),
    }


def _markers(result: Result, header: Fields) -> Fields:
    markers: list[Fields] = [{"header": header, "action": _DELETE_ALL, "pose": _pose((0, 0, 0))}]
    # They outlast the next inference, and then expire if the camera or the node has stopped.
    lifetime = time_fields(round((1 + 2 * sum(result.seconds.values())) * SECOND))
    for index, found in enumerate(result.objects):
        if found.center is None or found.size is None or found.distance is None:
            continue
        query = result.vocabulary[found.label]
        color = {name: channel / 255 for name, channel in zip("rgb", query.color, strict=True)}
        letters = max(0.03 * float(found.distance), 0.02)
        above = np.subtract(found.center, (0, found.size[1] / 2 + letters, 0))
        box = {"ns": "boxes", "type": _CUBE, "pose": _pose(found.center), "color": {**color, "a": 0.35}}
        name = {"ns": "names", "type": _TEXT, "pose": _pose(above), "color": {**color, "a": 1.0}}
        shared = {"header": header, "id": index, "lifetime": lifetime}
        markers.append({**shared, **box, "scale": _xyz(np.maximum(found.size, 0.01))})
        markers.append({**shared, **name, "scale": {"z": letters}, "text": f"{query.name} {found.distance:.1f} m"})
    return {"markers": markers}


def _pose(position: Any) -> Fields:
    return {"position": _xyz(position), "orientation": {"w": 1.0}}


def _xyz(values: Any) -> Fields:
    return {axis: float(value) for axis, value in zip("xyz", values, strict=True)}


class Output(NamedTuple):
    type: str
    build: Callable[[Result, Fields], Fields | None]  # None where the result has nothing for it


# The cheapest first, so that the label never waits for the cloud.
FRAME_OUTPUTS = {
    "label": Output("sensor_msgs/msg/Image", _label),
    "mask": Output("sensor_msgs/msg/Image", _mask),
    "confidence": Output("sensor_msgs/msg/Image", _confidence),
    "disparity": Output("stereo_msgs/msg/DisparityImage", _disparity),
    "overlay": Output("sensor_msgs/msg/Image", _overlay),
    "points": Output("sensor_msgs/msg/PointCloud2", _points),
    "markers": Output("visualization_msgs/msg/MarkerArray", _markers),
}
LIVE_OUTPUTS = {f"live/{name}": FRAME_OUTPUTS[name] for name in ("label", "mask", "confidence", "overlay", "points")}
NODE_OUTPUTS = FRAME_OUTPUTS | LIVE_OUTPUTS
LEGEND_TYPES = {"legend": "std_msgs/msg/String", "label_info": "vision_msgs/msg/LabelInfo"}


class Legends:
    """Keeps this true: a label image's ids mean what the last legend stamped at or before it says."""

    def __init__(self) -> None:
        self._announced: tuple[Vocabulary, float] | None = None
        self._holds_from = self._after_last_frame = 0  # stamps
        self._first_index = self._last_index = 0

    def due(self, vocabulary: Vocabulary, threshold: float, index: int, left: Any = None) -> dict[str, Fields] | None:
        """What to send, by topic, before the outputs for the image `left`, or between frames without one.

        Frames come out of order, so `index` numbers them. None holds back one whose words have been superseded.
        """
        is_new = self._announced != (vocabulary, threshold)
        if is_new and index < max(self._first_index, self._last_index):
            return None
        stamp = self._after_last_frame if left is None else stamp_of(left)
        if left is not None and index >= self._last_index:
            self._last_index, self._after_last_frame = index, stamp + 1
        if not is_new and stamp >= self._holds_from:
            return {}
        self._announced, self._holds_from, self._first_index = (vocabulary, threshold), stamp, index
        header = {"stamp": time_fields(stamp)} if left is None else header_of(left)
        classes = [{"class_id": number, "class_name": query.name} for number, query in enumerate(vocabulary)]
        return {
            "legend": {"data": json.dumps(legend(vocabulary, stamp))},
            "label_info": {"header": header, "class_map": classes, "threshold": float(threshold)},
        }
