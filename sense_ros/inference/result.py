"""What is known of one frame."""

from typing import NamedTuple

import numpy as np

from sense_ros.arrays import Floats, Ids, Mask, Rgb
from sense_ros.errors import SenseError
from sense_ros.inference.overlay import draw_overlay
from sense_ros.lazy import lazy
from sense_ros.queries import Vocabulary, no_label
from sense_ros.settings import LabelSettings
from sense_ros.stereo.geometry import Geometry
from sense_ros.stereo.objects import FoundObject, find_objects
from sense_ros.stereo.sight import Sight


class Labels(NamedTuple):
    """Each pixel's best query, before the threshold and the range."""

    ids: Ids
    confidence: Floats
    seconds: dict[str, float]


class Result:
    """Every array has the left image's height and width, and is computed when it is first read, from any thread."""

    def __init__(self, sight: Sight, vocabulary: Vocabulary, settings: LabelSettings, labels: Labels) -> None:
        self.sight, self.vocabulary, self.settings, self.labels = sight, vocabulary, settings, labels

    @lazy
    def label(self) -> Ids:
        """The index into `vocabulary`, or `no_label(len(vocabulary))`."""
        label, unlabelled = self.labels.ids.copy(), self.labels.confidence < np.float32(self.settings.threshold)
        np.putmask(label, unlabelled | self.out_of_range, no_label(len(self.vocabulary)))
        return label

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
        return find_objects(self.label, self.geometry.points, len(self.vocabulary))

    @property
    def geometry(self) -> Geometry:
        """`.depth` and `.points` in metres, or None where the rig is unknown."""
        return self.sight.match.geometry

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is wrong with the input or the rig, one line each."""
        return self.sight.match.warnings

    @property
    def seconds(self) -> dict[str, float]:
        """Per stage."""
        return self.labels.seconds

    @lazy
    def out_of_range(self) -> Mask | bool:
        if not (self.settings.min_range or self.settings.max_range):
            return False
        if (depth := self.geometry.depth) is None:
            raise SenseError("min_range and max_range need distances: give a calibration with a stereo pair, or depth")
        return ~((depth >= self.settings.min_range) & (depth <= (self.settings.max_range or np.inf)))
