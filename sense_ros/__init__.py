"""Open-vocabulary segmentation of stereo images, with or without ROS 2."""

from typing import TYPE_CHECKING, Any

from sense_ros.errors import SenseError

if TYPE_CHECKING:
    from sense_ros.inference.segmenter import Segmenter

__all__ = ["Segmenter", "SenseError"]
__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    # On first use, so that importing the package loads no torch.
    if name == "Segmenter":
        from sense_ros.inference.segmenter import Segmenter

        return Segmenter
    raise AttributeError(f"module 'sense_ros' has no attribute {name!r}")
