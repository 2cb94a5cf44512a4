"""Images and disparity maps at other sizes."""

import torch
from torch import Tensor
from torch.nn import functional

from sense_ros.arrays import Shape


def capped_shape(height: int, width: int, most_width: int) -> Shape:
    """The shape no wider than `most_width` (0 is no cap), with the same proportions."""
    if not 0 < most_width < width:
        return height, width
    return max(round(height * most_width / width), 1), most_width


def resize_image(image: Tensor, shape: Shape) -> Tensor:
    """H×W×3 uint8 in and out."""
    if image.shape[:2] == shape:
        return image
    planes = image[None].permute(0, 3, 1, 2)
    # Only the CPU resizes bytes, and it does so several times faster than floats.
    resized = functional.interpolate(planes if image.is_cpu else planes.float(), shape, mode="bilinear", antialias=True)
    return resized[0].permute(1, 2, 0).to(torch.uint8)


def grey(image: Tensor) -> Tensor:
    """H×W float32 luma, 0..255."""
    red, green, blue = image.unbind(-1)
    return (0.299 * red).add_(green, alpha=0.587).add_(blue, alpha=0.114)


def resize_map(values: Tensor, shape: Shape) -> Tensor:
    """Interpolates within a surface, but never across a jump or a hole, which would hang points in mid-air."""
    if values.shape == shape:
        return values
    nearest = functional.interpolate(values[None, None], shape, mode="nearest-exact")[0, 0]
    smooth = functional.interpolate(values[None, None], shape, mode="bilinear")[0, 0]
    return torch.where((smooth / nearest).sub_(1).abs_() < 0.02, smooth, nearest, out=nearest)


def resize_disparity(disparity: Tensor, shape: Shape) -> Tensor:
    return resize_map(disparity * (shape[1] / disparity.shape[1]), shape)
