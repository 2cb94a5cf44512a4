"""Opens whatever a user has recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sense_ros.camera.bags import bag_files, open_bag
from sense_ros.camera.footage import ImageFolder, VideoFile
from sense_ros.camera.realsense import RealSenseRecording, is_realsense
from sense_ros.camera.source import Source
from sense_ros.errors import SenseError


@contextmanager
def open_recording(path: Path) -> Iterator[Source]:
    if not path.exists():
        raise SenseError(f"the bag, video or folder {path} is missing")
    if path.suffix.lower() in (".svo", ".svo2"):
        raise SenseError(f"only the ZED SDK reads {path.name}: play it with zed-ros2-wrapper, and record a bag")
    if path.name == "metadata.yaml" or bag_files(path):
        with open_bag(path) as bag:
            yield RealSenseRecording(bag) if is_realsense(bag) else bag
    else:
        yield ImageFolder(path) if path.is_dir() else VideoFile(path)
