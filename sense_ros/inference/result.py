"""What is known of one frame."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sense_ros.arrays import Floats, Ids, Mask, Rgb
from sense_ros.inference.overlay import draw_overlay
from sense_ros.lazy import lazy
from sense_ros.queries import Vocabulary, no_label
from sense_ros.settings import LabelSettings
from sense_ros.stereo.geometry import Geometry
from sense_ros.stereo.objects import FoundObject, find_objects
from sense_ros.stereo.sight import Sight

NO_RANGE = "min_range and max_range remove nothing, as they need distances: a calibrated stereo pair, or depth"


class Labels(NamedTuple):
    """Each pixel's best query, before the threshold and the range."""

    ids: Ids
    confidence: Floats
    seconds: dict[str, float]


class Result:
    """Every array has the left image's height and width, and is computed when it is first read, from any thread."""

    def __init__(
        self,
        sight: Sight,
        vocabulary: Vocabulary,
        settings: LabelSettings,
        labels: Callable[[], Labels],
        age: float = 0.0,
        pose: Floats | None = None,
    ) -> None:
        self.sight, self.vocabulary, self.settings, self.pose = sight, vocabulary, settings, pose
        self.age = age  # seconds since the frame that the network saw
        self._sources = [labels]

    @lazy
    def labels(self) -> Labels:
        labels = self._sources[0]()
        self._sources.clear()  # a kept result must not keep the network, or another frame
        return labels

    @lazy
    def label(self) -> Ids:
        """The index into `vocabulary`, or `no_label(len(vocabulary))`."""
        unlabelled = self.labels.confidence < np.float32(self.settings.threshold)
        if self.out_of_range is not False:
            unlabelled |= self.out_of_range
        # The id of none has every bit set.
        return self.labels.ids | unlabelled * self.labels.ids.dtype.type(no_label(len(self.vocabulary)))

    @lazy
    def confidence(self) -> Floats:
        """Of the best query, 0..1."""
        return np.where(self.out_of_range, np.float32(0), self.labels.confidence)

    @lazy
    def mask(self) -> Mask:
        return self.label != no_label(len(self.vocabulary))

    @lazy
    def disparity(self) -> Floats:
        """Pixels, NaN where unknown."""
        found = self.sight.match.disparity
        return np.full(self.sight.left.shape[:2], np.nan, np.float32) if found is None else found.cpu().numpy().copy()

    @lazy
    def image(self) -> Rgb:
        """The left image that the labels lie on: rectified, with `rectify`."""
        return self.sight.left.copy()

    @lazy
    def overlay(self) -> Rgb:
        return draw_overlay(self.sight.left, self.label, self.vocabulary)

    @lazy
    def objects(self) -> list[FoundObject]:
        names = [query.name for query in self.vocabulary]
        return find_objects(self.label, self.labels.confidence, names, self.geometry.points, self.pose)

    @property
    def geometry(self) -> Geometry:
        """`.depth` and `.points` in metres, or None where the rig is unknown."""
        return self.sight.match.geometry

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is wrong with the input or the rig, one line each."""
        is_unbounded = (self.settings.min_range or self.settings.max_range) and self.geometry.depth is None
        return self.sight.match.warnings + ((NO_RANGE,) if is_unbounded else ())

    @property
    def seconds(self) -> dict[str, float]:
        """Per stage of the network's answer."""
        return self.labels.seconds

    @lazy
    def out_of_range(self) -> Mask | bool:
        """Where something was measured to be so."""
        if not (self.settings.min_range or self.settings.max_range) or (depth := self.geometry.depth) is None:
            return False
        return (depth < self.settings.min_range) | (depth > (self.settings.max_range or np.inf))
