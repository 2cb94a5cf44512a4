"""Names for the arrays that cross module boundaries."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs lose the element type, so these name it for the reader alone.
Rgb: TypeAlias = NDArray[Any]  # H×W×3 uint8
Floats: TypeAlias = NDArray[Any]  # float32
Ids: TypeAlias = NDArray[Any]  # unsigned integers
Mask: TypeAlias = NDArray[Any]  # bool

Shape: TypeAlias = tuple[int, int]  # height, width
Size: TypeAlias = tuple[int, int]  # width, height
