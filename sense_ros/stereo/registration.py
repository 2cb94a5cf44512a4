"""A depth image as the left camera would have measured it."""

from dataclasses import replace

import numpy as np

from sense_ros.arrays import Floats, Size
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import DepthCamera, Frame
from sense_ros.camera.lenses import rays_of, undistorted
from sense_ros.camera.optics import Pinhole, same_proportions
from sense_ros.errors import SenseError, naming
from sense_ros.stereo.rectification import rectify_depth

_SATURATED = 65.535  # metres: the largest 16-bit value, after a driver has converted it
_NO_RETURN = 10_000  # metres; simulators give the sky a huge number
_NEAREST_IN_MILLIMETRES = 100


def depth_on_left(frame: Frame, calibration: Calibration | None, size: Size, is_raw: bool) -> Floats:
    """Metres, with the proportions of the left image, whose size after any rectification is `size`."""
    assert frame.depth is not None
    depth = _measured(frame.depth)
    if frame.depth_camera:
        if calibration is None:
            raise SenseError("depth comes from a camera of its own, and registering it needs the left calibration")
        return _registered(depth, frame.depth_camera, calibration.for_image(*size), size, is_raw)
    sizes = (depth.shape[1], depth.shape[0]), (frame.left.shape[1], frame.left.shape[0])
    if not same_proportions(*sizes):
        raise SenseError(
            "the depth is {}x{} and the image {}x{}, another shape: ".format(*sizes[0], *sizes[1])
            + "have the driver align it, or give the depth's own CameraInfo"
        )
    return rectify_depth(depth, calibration.cameras[0]) if is_raw and calibration else depth


def _measured(depth: Floats) -> Floats:
    is_reading = (depth > 0) & (depth < _NO_RETURN) & (np.abs(depth - _SATURATED) > 1e-4)
    if is_reading.any() and depth[is_reading].min() > _NEAREST_IN_MILLIMETRES:
        raise SenseError(
            f"all of the depth is over {_NEAREST_IN_MILLIMETRES} m away; floats must be metres, not millimetres"
        )
    return np.where(is_reading, depth, np.nan).astype(np.float32)


def _registered(depth: Floats, source: DepthCamera, left: Calibration, size: Size, is_raw: bool) -> Floats:
    camera, pose = source.camera, source.pose
    with naming("the depth's CameraInfo cannot register it"):
        if camera.fault or min(camera.rectified[:2]) <= 0:
            raise SenseError(camera.fault or "its focal length is 0")
        if is_raw:
            depth = rectify_depth(depth, camera := undistorted(camera))
            pose = np.reshape(left.cameras[0].rotation, (3, 3)) @ pose[:3]
        own = replace(camera, raw_size=None).for_raw_image((depth.shape[1], depth.shape[0])).rectified
    known = np.isfinite(depth)
    points = rays_of(own, (depth.shape[1], depth.shape[0]))[known] * depth[known][:, None]
    points = points @ pose[:3, :3].T.astype(np.float32) + pose[:3, 3].astype(np.float32)
    # On a grid no finer than the depth's, or there would be holes between its points.
    scale = min(1.0, own.fx / left.fx, own.fy / left.fy)
    width, height = (max(round(side * scale), 1) for side in size)
    grid = Pinhole(left.fx, left.fy, left.cx, left.cy).scaled(width / size[0], height / size[1])
    return _nearest_surface(points[points[:, 2] > 0], grid, width, height)


def _nearest_surface(points: Floats, grid: Pinhole, width: int, height: int) -> Floats:
    x, y, z = points.T
    columns, rows = np.rint(x / z * grid.fx + grid.cx), np.rint(y / z * grid.fy + grid.cy)
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    nearest = np.full((height, width), np.inf, np.float32)
    np.minimum.at(nearest.ravel(), rows[inside].astype(np.intp) * width + columns[inside].astype(np.intp), z[inside])
    # A slanted surface leaves cracks of one pixel, which are closed where both sides agree.
    for lines in (nearest, nearest.T):
        before, middle, after = lines[:-2], lines[1:-1], lines[2:]
        with np.errstate(invalid="ignore"):
            is_crack = np.isinf(middle) & (np.abs(before - after) < 0.02 * np.minimum(before, after))
        middle[is_crack] = before[is_crack]
    return np.where(np.isinf(nearest), np.nan, nearest)
