"""Sizes past which input is refused."""

from sense_ros.errors import SenseError

MAX_IMAGE_SIDE = 16384
MAX_IMAGE_PIXELS = 36_000_000
MAX_PHRASES = 1000
MAX_PHRASE_CHARACTERS = 400
MAX_QUERY_CHARACTERS = 100_000
MAX_YAML_BYTES = 1_000_000
MAX_NESTING = 16
MAX_CAMERAS = 16


def check_image_size(height: int, width: int) -> None:
    if min(height, width) < 1:
        raise SenseError(f"the image is empty ({width}x{height})")
    if max(height, width) > MAX_IMAGE_SIDE or height * width > MAX_IMAGE_PIXELS:
        raise SenseError(
            f"the image is {width}x{height}; the limit is {MAX_IMAGE_SIDE} a side and {MAX_IMAGE_PIXELS:,} pixels"
        )
