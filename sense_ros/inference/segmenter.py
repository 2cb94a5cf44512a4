"""The public face of a loaded network."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sense_ros.arrays import Floats, Rgb
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame
from sense_ros.inference.result import Result
from sense_ros.inference.setup import Setup
from sense_ros.queries import Queries, Vocabulary, parse_queries
from sense_ros.settings import Settings
from sense_ros.stereo.sight import Sight


class Segmenter:
    """Segments images by words. Its keywords are the fields of `Settings`."""

    def __init__(self, **settings: Any) -> None:
        self.setup = Setup.of(settings)

    def configure(self, **changes: Any) -> None:
        """Change settings; None resets one. After an error, nothing has changed."""
        self.setup = Setup.of(changes, self.setup)

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def given(self) -> dict[str, Any]:
        return self.setup.given

    @property
    def vocabulary(self) -> Vocabulary:
        return self.setup.vocabulary

    @property
    def description(self) -> str:
        return self.setup.network.description

    def check_queries(self, queries: Queries) -> Vocabulary:
        """Parse queries, and refuse those that CLIP cannot read whole. Opens no file."""
        return self.setup.network.check_words(parse_queries(queries))

    def segment(
        self,
        left: Rgb,
        right: Rgb | None = None,
        queries: Queries | None = None,
        *,
        disparity: Floats | None = None,
        depth: Floats | None = None,
        calibration: Calibration | None = None,
    ) -> Result:
        """Label the left image.

        The images are H×W×3 uint8 RGB. `queries` defaults to the setting. `disparity` (pixels) or `depth` (metres)
        from an outside matcher takes the place of ours; `calibration` switches 3D on.
        """
        setup, frame = self._asking(queries), Frame(left, right, disparity, depth, calibration)
        return setup.answer(Sight(copy.deepcopy(frame), setup.rig))

    def segment_each(
        self, left: Rgb, right: Rgb | None = None, queries: Queries | None = None, **more: Any
    ) -> Iterator[Result]:
        """What `segment` gives for each query alone, so masks may overlap. The frame is encoded once."""
        setup = self._asking(queries)
        sight = Sight(copy.deepcopy(Frame(left, right, **more)), setup.rig)
        encoding, logits, watch = setup.network.run(lambda: setup.score(sight))

        def alone(index: int) -> Result:
            own = replace(setup, vocabulary=setup.vocabulary[index : index + 1])
            return setup.network.run(lambda: own.label(sight, encoding, logits[index : index + 1], watch.resumed()))

        return map(alone, range(len(logits)))

    def _asking(self, queries: Queries | None) -> Setup:
        return self.setup if queries is None else replace(self.setup, vocabulary=self.check_queries(queries))
