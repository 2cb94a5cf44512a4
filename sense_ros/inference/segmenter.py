"""The public face of a loaded network."""

import threading
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sense_ros.arrays import Floats, Rgb
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame
from sense_ros.inference.result import Result
from sense_ros.inference.setup import Setup, score_together
from sense_ros.inference.streams.pacing import Listener, Turns
from sense_ros.inference.streams.stream import Stream
from sense_ros.queries import Queries, Vocabulary, parse_queries
from sense_ros.settings import Settings
from sense_ros.stereo.sight import Sight


class Segmenter:
    """Segments images by words. Its keywords are the fields of `Settings`."""

    def __init__(self, **settings: Any) -> None:
        self.setup, self.turns = Setup.of(settings), Turns()
        self._streams: weakref.WeakSet[Stream] = weakref.WeakSet()
        self._changing = threading.RLock()

    def configure(self, **changes: Any) -> None:
        """Change settings; None resets one. After an error, nothing has changed."""
        self.change(changes, {})

    def change(self, shared: Mapping[str, Any], own: Mapping[Stream, Mapping[str, Any]]) -> None:
        """Change the segmenter's settings and those of some of its streams, all or none."""
        with self._changing:
            setup = Setup.of(shared, self.setup) if shared else self.setup
            streams = {*self._streams, *own} if shared else own
            plans = {stream: stream.planned(setup, own.get(stream, {})) for stream in streams}
            self.setup = setup
            for stream, plan in plans.items():
                stream.plan = plan

    def stream(
        self,
        queries: Queries | None = None,
        *,
        calibration: Calibration | None = None,
        latency: float | None = None,
        listener: Listener | None = None,
        **overrides: Any,
    ) -> Stream:
        """One camera on this network. It follows the segmenter's settings, except for `overrides`.

        Without a `latency` the network runs in its own thread. With one, an answer takes that many seconds of stamps.
        """
        with self._changing:
            stream = Stream(self, calibration, latency, listener)
            stream.configure(**overrides, queries=None if queries is None else self.check_queries(queries))
            self._streams.add(stream)
        return stream

    def forget(self, stream: Stream) -> None:
        with self._changing:
            self._streams.discard(stream)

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
        """Parse queries, and refuse those that the text tower cannot read whole. Opens no file."""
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
        with self.stream(queries, calibration=calibration, latency=0) as camera:
            result = camera.push(left, right, stamp=0, disparity=disparity, depth=depth)
        assert result is not None
        _ = result.label  # the network runs, and any error is raised, in this call
        return result

    def segment_each(
        self, left: Rgb, right: Rgb | None = None, queries: Queries | None = None, **more: Any
    ) -> Iterator[Result]:
        """What `segment` gives for each query alone, so masks may overlap. The frame is encoded once."""
        setup = self.setup if queries is None else replace(self.setup, vocabulary=self.check_queries(queries))
        sight, run = Sight(Frame(left, right, **more).copy(), setup.rig), setup.network.run
        ((encoding, logits, watch),) = run(lambda: score_together([(setup, sight)]))

        def alone(index: int) -> Result:
            own = replace(setup, vocabulary=setup.vocabulary[index : index + 1])
            labels = run(lambda: own.label(sight, encoding, logits[index : index + 1], watch.resumed()))
            return Result(sight, own.vocabulary, own.settings, lambda: labels)

        return map(alone, range(len(logits)))
