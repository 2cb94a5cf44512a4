"""All that decides one camera's answers. A change makes a new one, so work that is under way keeps its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from sense_ros.camera.frame import Frame
from sense_ros.errors import SenseError
from sense_ros.files import fingerprint
from sense_ros.inference.densecrf import require_densecrf
from sense_ros.inference.encoding import Encoding
from sense_ros.inference.labels import contenders, winners
from sense_ros.inference.network import Network
from sense_ros.inference.result import Labels
from sense_ros.inference.stopwatch import Stopwatch
from sense_ros.queries import Queries, Vocabulary, load_queries, no_label
from sense_ros.schema import Schema
from sense_ros.settings import NetworkSettings, RigSettings, Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

Loaded = TypeVar("Loaded", Network, Rig)
# The fingerprint that the file of each had when it was loaded.
_loaded_from: "WeakKeyDictionary[Network | Rig, object]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Setup:
    given: dict[str, Any]
    settings: Settings
    vocabulary: Vocabulary
    network: Network
    rig: Rig

    @classmethod
    def of(cls, changes: Mapping[str, Any], before: "Setup | None" = None) -> "Setup":
        """`changes` over what was given `before`; None resets a setting, and a file given again is read again."""
        merged = {**(before.given if before else {}), **changes}
        given = {name: value for name, value in merged.items() if value is not None}
        settings = _runnable(given)
        vocabulary = before.vocabulary if before and "queries" not in changes else load_queries(settings.queries)
        networks = [before.network] if before and _agree(settings, before.settings, NetworkSettings) else []
        rigs = [before.rig] if before else []
        network = _network(settings, _current(networks, settings.weights) if "weights" in changes else networks)
        rig = _rig(settings, network, _current(rigs, settings.matcher_model) if "matcher_model" in changes else rigs)
        return cls(given, settings, network.check_words(vocabulary), network, rig)

    def overridden(self, overrides: Mapping[str, Any], rig: Rig) -> "Setup":
        """On the same network, whatever precision a preset among `overrides` has. `rig` is kept if it still fits."""
        given = {**self.given, **overrides, "precision": self.settings.precision}
        settings = _runnable(given)
        rigs, file = [self.rig, rig], settings.matcher_model
        if fingerprint(file):  # one that is gone leaves what was loaded
            rigs = _current(rigs, file) if "matcher_model" in overrides else [self.rig, *_current([rig], file)]
        return replace(self, given=given, settings=settings, rig=_rig(settings, self.network, rigs))

    def words(self, queries: Queries) -> Vocabulary:
        return self.network.check_words(load_queries(str(queries) if hasattr(queries, "__fspath__") else queries))

    def check(self, frame: Frame) -> None:
        self.network.check_work(frame.left.shape, self.settings, self.vocabulary)

    def labels(self, sight: Sight) -> Labels:
        return labels_together([(self, sight)])[0]

    def label(self, sight: Sight, encoding: Encoding, logits: Tensor, watch: Stopwatch) -> Labels:
        logits = self.network.look_again(logits, sight, self.vocabulary, self.settings.looks)
        watch.lap("look")
        # On a GPU, sorting out the losers would cost more than it saves.
        kept = contenders(logits) if logits.is_cpu else torch.arange(len(logits), device=logits.device)
        logits = self.network.refine(logits[kept] if len(kept) < len(logits) else logits, encoding, self.settings)
        watch.lap("refine")
        index, best = winners(logits, (sight.left.shape[0], sight.left.shape[1]))
        ids = kept.int().index_select(0, index.flatten().int()).view_as(index).cpu().numpy()
        arrays = ids.astype(np.min_scalar_type(no_label(len(self.vocabulary)))), best.sigmoid_().cpu().numpy()
        watch.lap("label")
        return Labels(*arrays, watch.seconds())


def score_together(jobs: Sequence[tuple[Setup, Sight]]) -> list[tuple[Encoding, Tensor, Stopwatch]]:
    """Inside `Network.run`. The frames pass the encoder in common batches, and each is decoded for its own words."""
    network = jobs[0][0].network
    for setup, sight in jobs:
        if setup.network is not network:
            raise SenseError("frames of different networks make no batch")
        setup.check(sight.frame)
    shared, scored = Stopwatch(network.device), []
    encodings = network.encode([(sight, setup.settings) for setup, sight in jobs], shared)
    for (setup, _), encoding in zip(jobs, encodings, strict=True):
        watch = shared.resumed() if len(jobs) > 1 else shared
        scored.append((encoding, network.decode(encoding, setup.vocabulary, setup.settings, watch), watch))
    return scored


def labels_together(jobs: Sequence[tuple[Setup, Sight]]) -> list[Labels]:
    return jobs[0][0].network.run(
        lambda: [setup.label(sight, *scored) for (setup, sight), scored in zip(jobs, score_together(jobs), strict=True)]
    )


def _runnable(given: Mapping[str, Any]) -> Settings:
    settings = Settings.of(given)
    if settings.refine == "densecrf":
        require_densecrf()
    return settings


def _agree(one: Schema, other: Schema, group: type[Schema]) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in group.model_fields)


def _current(known: list[Loaded], file: str) -> list[Loaded]:
    """Those whose file has not been written since."""
    now = fingerprint(file)
    return [one for one in known if _loaded_from.get(one, now) == now]


def _load(make: Callable[[], Loaded], file: str) -> Loaded:
    before = fingerprint(file)
    _loaded_from[made := make()] = before
    return made


def _network(settings: Settings, known: Sequence[Network]) -> Network:
    return known[0] if known else _load(lambda: Network(settings), settings.weights)


def _rig(settings: Settings, network: Network, known: Sequence[Rig]) -> Rig:
    """One of `known` if it fits, as a stereo network takes long to load and much memory."""
    fitting = (rig for rig in known if rig.device == network.device and _agree(settings, rig.settings, RigSettings))
    return next(fitting, None) or _load(lambda: Rig(settings, network.device), settings.matcher_model)
