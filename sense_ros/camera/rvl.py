"""RVL (Wilson 2017), the other codec of compressed_depth_image_transport."""

import struct

import numpy as np
from numpy.typing import NDArray

from sense_ros.errors import SenseError
from sense_ros.limits import check_image_size

_SIZE = struct.Struct("<II")
_MOST_BYTES_A_PIXEL = 4  # six nibbles for a step, and one for each of two counts


def decode_rvl(data: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """The numbers are a count of zeros, a count of values and that many steps between values, over and over."""
    damaged = SenseError("the RVL depth image is cut short or damaged")
    if data.size < _SIZE.size + 4:
        raise damaged
    width, height = _SIZE.unpack_from(data.data)
    check_image_size(height, width)
    numbers = _numbers(data[_SIZE.size :][: _MOST_BYTES_A_PIXEL * width * height + 4])
    is_step, is_filled = np.zeros(numbers.size, bool), np.zeros(width * height, bool)
    read = written = 0
    while written < is_filled.size and read + 1 < numbers.size:
        zeros, count = numbers.item(read), numbers.item(read + 1)
        read, written = read + 2 + count, written + zeros + count
        is_step[read - count : read] = is_filled[written - count : written] = True
    if written != is_filled.size or read > numbers.size:
        raise damaged
    zigzag, depth = numbers[is_step], np.zeros(is_filled.size, np.uint16)
    depth[is_filled] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)).astype(np.uint16)
    return depth.reshape(height, width)


def _numbers(data: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Each is nibbles of three bits, lowest first, the fourth bit saying that more follow. Words fill from the top."""
    in_order = data[: data.size // 4 * 4].reshape(-1, 4)[:, ::-1]
    nibbles = np.stack([in_order >> 4, in_order & 15], axis=-1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths, values = np.diff(ends, prepend=-1), nibbles[ends].astype(np.int64)
    for place in range(1, 11):
        longer = np.flatnonzero(lengths > place)
        values[longer] = values[longer] << 3 | nibbles[ends[longer] - place] & 7
    return values
