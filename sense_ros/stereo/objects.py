"""Labelled pixels and points to boxes, one for each thing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sense_ros.arrays import Floats, Ids, Mask

MAX_OBJECTS = 100
SAMPLES = 40_000  # most pixels looked at
LEAST_SAMPLES = 12  # in an object
DEPTH_JUMP = 0.05  # between neighbouring samples, as a share of their depth, parts two objects
GAP_JUMP = 0.25  # the same across samples of unknown depth
CORE = 0.6  # of the deepest way into a mask nearby
# The least share of a surface that lies in its mask's core, and of a core that is measured.
LEAST_IN_CORE, LEAST_MEASURED, LEAST_MEASURED_SLENDER = 0.1, 0.1, 0.45
SLENDER = 5  # samples from its rim to its middle
SPECK_SHARE = 0.1  # a part with less of a neighbour's area in square metres is no object
FRAGMENT_SHARE = 0.25  # the most pixels of a part inside an object's outline, relative to the object's
FRAGMENT_DEPTH = 1.6  # the most ratio of their depths
TRIM = 2  # percent of the points left outside each face of a box


Vector = tuple[float, float, float]


@dataclass(frozen=True)
class FoundObject:
    """Metres are in the world frame, or without a pose in the left optical frame. What is unknown is None."""

    label: int
    name: str
    score: float
    box: tuple[int, int, int, int]  # left, top, right, bottom
    center: Vector | None = None
    size: Vector | None = None
    orientation: tuple[float, float, float, float] | None = None  # x, y, z, w
    distance: float | None = None  # the median over its points, from the camera


def find_objects(
    label: Ids, confidence: Floats, names: Sequence[str], points: Floats | None = None, pose: Floats | None = None
) -> list[FoundObject]:
    """The nearest first, then those without a distance. Past MAX_OBJECTS, the largest in the image are kept."""
    (height, width), step = label.shape, math.ceil(math.sqrt(label.size / SAMPLES))
    label, confidence = label[::step, ::step], confidence[::step, ::step]
    points = np.full((*label.shape, 3), np.nan, np.float32) if points is None else points[::step, ::step]
    labelled = label < len(names)
    known = labelled & np.isfinite(points).all(-1) & (points[..., 2] > 0)
    blobs = _regions(label, np.where(labelled, np.float32(1), np.nan), labelled)
    known &= _is_on_its_thing(label, blobs, labelled, np.where(known, points[..., 2], np.nan))
    kept: list[_Part] = []
    for mask in _largest(_regions(label, *_spread(blobs, known, points[..., 2])), known):
        part = _Part(mask, blobs, points, known)
        if not any(part.is_fragment_of(larger) for larger in kept):
            kept.append(part)
    unplaced = _largest(blobs, labelled & ~np.isin(blobs, [part.blob for part in kept]))
    regions = [*((part.pixels, True) for part in kept), *((mask.nonzero(), False) for mask in unplaced)]
    objects = []
    for (rows, columns), is_placed in sorted(regions, key=lambda region: -len(region[0][0]))[:MAX_OBJECTS]:
        index, score = int(label[rows[0], columns[0]]), float(confidence[rows, columns].mean())
        right, bottom = min(width, (int(columns.max()) + 1) * step), min(height, (int(rows.max()) + 1) * step)
        box = int(columns.min()) * step, int(rows.min()) * step, right, bottom
        found = FoundObject(index, names[index], score, box)
        objects.append(_placed(found, points[rows, columns][known[rows, columns]], pose) if is_placed else found)
    return sorted(objects, key=lambda found: found.distance or math.inf)


def _is_on_its_thing(label: Ids, blobs: Ids, labelled: Mask, depth: Floats) -> Mask:
    """A mask spills onto the ground behind it, which is often easier to measure than the thing itself."""
    known = np.isfinite(depth)
    border = cv2.morphologyEx(label, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0
    inward = 1 + cv2.distanceTransform((labelled & ~border).view(np.uint8), cv2.DIST_L1, 3).clip(max=label.size)
    core = labelled & (inward >= CORE * cv2.dilate(inward * labelled, np.ones((9, 9), np.uint8)))
    patches = np.where(known, _regions(label, depth, known), 0)
    sizes, in_core = (np.bincount(patches[own], minlength=patches.max() + 1) for own in (known, known & core))
    is_central = known & ((in_core >= LEAST_IN_CORE * sizes) & (sizes >= LEAST_SAMPLES // 2))[patches]
    # A slender thing is mostly rim, and the ground shows through its mask wherever the mask strays.
    widest, nearest = np.zeros(blobs.max() + 1), np.full(blobs.max() + 1, np.inf)
    np.maximum.at(widest, blobs[labelled], inward[labelled])
    np.minimum.at(nearest, blobs[is_central], depth[is_central])
    is_slender = widest <= SLENDER
    is_central &= ~is_slender[blobs] | (depth < FRAGMENT_DEPTH * nearest[blobs])
    cores, measured, nearness = (
        np.bincount(blobs[own], weights, blobs.max() + 1)
        for own, weights in ((core, None), (core & is_central, None), (core & is_central, 1 / depth[core & is_central]))
    )
    # What stands before a thing's rim is kept, as it may be an obstacle.
    is_before = depth * nearness[blobs] < measured[blobs]
    return (measured > np.where(is_slender, LEAST_MEASURED_SLENDER, LEAST_MEASURED) * cores)[blobs] & (
        is_central | is_before
    )


def _spread(blobs: Ids, known: Mask, depth: Floats) -> tuple[Floats, Mask, Floats]:
    """Each pixel takes the depth of the nearest measured one of its blob, so that gaps do not part a thing."""
    if not known.any():
        return np.full_like(depth, np.nan), known, np.zeros_like(depth)
    _, seeds = cv2.distanceTransformWithLabels((~known).view(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
    nearest = np.asarray(seeds, np.intp) - 1
    is_reached = blobs[known][nearest] == blobs
    jumps = np.where(known, DEPTH_JUMP, GAP_JUMP)
    return np.where(is_reached, depth[known][nearest], np.nan), is_reached, jumps


def _largest(regions: Ids, counted: Mask) -> list[Mask]:
    areas = np.bincount(regions[counted], minlength=1)
    order = np.argsort(-areas, kind="stable")[: min(4 * MAX_OBJECTS, int((areas >= LEAST_SAMPLES).sum()))]
    return [regions == index for index in order]


class _Part:
    """Connected pixels of one label with no jump in depth. A blob is the same, whatever the depth."""

    def __init__(self, mask: Mask, blobs: Ids, points: Floats, known: Mask) -> None:
        self.pixels = rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
        self.area, self.blob = len(rows), int(blobs[rows[0], columns[0]])
        self.low, self.high = np.array([rows.min(), columns.min()]), np.array([rows.max(), columns.max()])
        self.depth = float(np.median(points[mask & known, 2]))
        self.thin = not cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,)).any()

    def is_fragment_of(self, larger: "_Part") -> bool:
        """The rim of a mask that spills onto the background, or a window or reflection inside a thing's outline."""
        if self.blob != larger.blob:
            return False
        # Something small well in front of a larger thing is an obstacle all the same.
        speck = self.area * self.depth**2 < SPECK_SHARE * larger.area * larger.depth**2
        if (self.thin or speck) and self.depth * FRAGMENT_DEPTH > larger.depth:
            return True
        middle = (self.low + self.high) / 2
        inside = bool(((larger.low <= middle) & (middle <= larger.high)).all())
        close = 1 / FRAGMENT_DEPTH < self.depth / larger.depth < FRAGMENT_DEPTH
        return inside and close and self.area < FRAGMENT_SHARE * larger.area


def _regions(label: Ids, depth: Floats, known: Mask, jumps: Floats | float = DEPTH_JUMP) -> Ids:
    """Connected components on a grid of twice the size, whose odd cells are the links between neighbours."""

    def linked(ids: Ids, metres: Floats, most: Floats) -> Mask:
        near = np.abs(metres[1:] - metres[:-1]) < np.maximum(most[1:], most[:-1]) * np.minimum(metres[1:], metres[:-1])
        return near & (ids[1:] == ids[:-1])

    jumps = np.broadcast_to(jumps, depth.shape)
    grid = np.zeros((2 * label.shape[0] - 1, 2 * label.shape[1] - 1), np.uint8)
    grid[::2, ::2] = known
    grid[1::2, ::2] = linked(label, depth, jumps)
    grid[::2, 1::2] = linked(label.T, depth.T, jumps.T).T
    return cv2.connectedComponents(grid, connectivity=4)[1][::2, ::2]


def _placed(found: FoundObject, points: Floats, pose: Floats | None) -> FoundObject:
    """With a box along the optical axes, or with a pose an upright one that is turned to fit."""
    distance, yaw, origin = float(np.median(np.linalg.norm(points, axis=1))), 0.0, np.zeros(3)
    if pose is not None:
        points, origin = points @ pose[:3, :3].T, pose[:3, 3]
        yaw = math.radians((cv2.minAreaRect(points[:, :2].astype(np.float32))[2] + 45) % 90 - 45)
    axes = np.array([[math.cos(yaw), -math.sin(yaw), 0], [math.sin(yaw), math.cos(yaw), 0], [0, 0, 1]])
    low, high = np.percentile(points @ axes, [TRIM, 100 - TRIM], axis=0)
    center, size = tuple((origin + axes @ (low + high) / 2).tolist()), tuple((high - low).tolist())
    orientation = 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)
    return replace(found, center=center, size=size, orientation=orientation, distance=distance)
