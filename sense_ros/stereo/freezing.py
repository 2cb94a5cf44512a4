"""Notices that one camera of a pair repeats an old picture, which would still match and give wrong distances."""

import threading

import cv2
import numpy as np

from sense_ros.arrays import Floats, Rgb

FROZEN = "the {} image is frozen while the other one moves, so the right one is not used: check that camera's driver"
SIZE = 96, 64
CHANGE = 6  # grey levels, of a cell
# Shares of the cells. The border that only one camera sees is left out of the second.
STILL, MOVING = 0.0005, 0.01


class FreezeWatch:
    """One stream's. Any thread may call it, for any of the frames."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._since: list[Floats] = []  # for each side, both views at its last change

    def fault(self, left: Rgb, right: Rgb) -> str:
        views = np.stack([_small(left), _small(right)])
        with self._lock:
            self._since = self._since or [views, views]
            fault = ""
            for side, name, shared in ((0, "left", np.s_[:, : -SIZE[0] // 6]), (1, "right", np.s_[:, SIZE[0] // 6 :])):
                changed = np.abs(views - self._since[side]) > CHANGE
                if changed[side].mean() > STILL:
                    self._since[side] = views
                elif changed[1 - side][shared].mean() > MOVING and views[side].std() > CHANGE:
                    fault = FROZEN.format(name)
            return fault


def _small(image: Rgb) -> Floats:
    """At one brightness, as each camera may set its own exposure."""
    sampled = cv2.resize(image, (4 * SIZE[0], 4 * SIZE[1]), interpolation=cv2.INTER_NEAREST)
    small = cv2.cvtColor(cv2.resize(sampled, SIZE, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    return small * np.float32(100 / max(float(np.median(small)), 40))
