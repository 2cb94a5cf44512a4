"""Small bags of every kind, for the tests."""

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import get_types_from_msg

from sense_ros.camera.catalogue import Catalogue
from sense_ros.camera.pairing import SECOND
from sense_ros.camera.recordings import open_recording
from sense_ros.camera.topics import Topics, find_topics
from sense_ros.camera.video import PACKET_DEFINITION, PACKET_TYPE
from sense_ros.outputs.bag_messages import bag_message, output_typestore
from sense_ros.outputs.legend import time_fields
from sense_ros.outputs.messages import image_fields
from sense_ros.replay.shots import Shots
from sense_ros.settings import Settings

START, PERIOD = 1_700_000_000 * SECOND, SECOND // 10
output_typestore().register(get_types_from_msg(PACKET_DEFINITION, PACKET_TYPE))


def stamp(frame):
    return START + frame * PERIOD


def header(time, frame="camera"):
    return {"stamp": time_fields(time), "frame_id": frame}


def image(topic, time, pixels, encoding=None, frame="camera"):
    encoding = encoding or ("rgb8" if pixels.ndim == 3 else "mono8")
    return topic, time, "sensor_msgs/msg/Image", image_fields(pixels, encoding, header(time, frame))


def camera_info(topic, time, projection, shape, frame="camera", **others):
    fields = {"header": header(time, frame), "height": shape[0], "width": shape[1], "p": projection, **others}
    return topic, time, "sensor_msgs/msg/CameraInfo", fields


def compressed(topic, time, data, format, frame="camera"):
    fields = {"header": header(time, frame), "format": format, "data": np.frombuffer(data, np.uint8)}
    return topic, time, "sensor_msgs/msg/CompressedImage", fields


def transform(position=(0, 0, 0), quaternion=(0, 0, 0, 1)):
    return {
        "translation": dict(zip("xyz", position, strict=True)),
        "rotation": dict(zip("xyzw", quaternion, strict=True)),
    }


def tf(*links, topic="/tf_static", time=START):
    """Each link is a parent, a child, and the child's position and quaternion."""
    stamped = [
        {"header": header(time, parent), "child_frame_id": child, "transform": transform(*pose)}
        for parent, child, *pose in links
    ]
    return topic, time, "tf2_msgs/msg/TFMessage", {"transforms": stamped}


def read_shots(path, complain=pytest.fail, given=None, **settings):
    """The topics that replay would choose, and their shots."""
    with open_recording(path) as source:
        topics = find_topics(Catalogue(source.types, source), given or Topics(), [Settings.of(settings)])
        return topics, [shot for _, _, shot in Shots(source, topics, complain)]


def text(topic, time, data):
    return topic, time, "std_msgs/msg/String", {"data": data}


def write_bag(path, entries, kind="mcap"):
    """`kind` is sqlite3, mcap or ros1, then optionally a dash and the compression. Returns what to open."""
    storage, _, compression = kind.upper().partition("-")
    typestore = output_typestore()
    if storage == "ROS1":
        path = path.with_suffix(".bag")
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 50_000
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        writer.set_compression(rosbag2.CompressionMode[compression or "NONE"], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for topic, time, type_name, fields in entries:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, type_name, typestore=typestore)
            data = typestore.serialize_cdr(bag_message(type_name, fields), type_name)
            writer.write(
                connections[topic], time, typestore.cdr_to_ros1(data, type_name) if storage == "ROS1" else data
            )
    return path
