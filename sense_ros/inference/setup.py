"""All that decides one camera's answers. A change makes a new one, so work that is under way keeps its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sense_ros.inference.densecrf import require_densecrf
from sense_ros.inference.encoding import Encoding
from sense_ros.inference.labels import contenders, winners
from sense_ros.inference.network import Network
from sense_ros.inference.result import Labels, Result
from sense_ros.inference.stopwatch import Stopwatch
from sense_ros.queries import Vocabulary, load_queries, no_label
from sense_ros.settings import NetworkSettings, Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight


@dataclass(frozen=True, eq=False)
class Setup:
    given: dict[str, Any]
    settings: Settings
    vocabulary: Vocabulary
    network: Network
    rig: Rig

    @classmethod
    def of(cls, changes: Mapping[str, Any], before: "Setup | None" = None) -> "Setup":
        """`changes` over what was given `before`; None resets a setting."""
        merged = {**(before.given if before else {}), **changes}
        given = {name: value for name, value in merged.items() if value is not None}
        settings = Settings.of(given)
        vocabulary = before.vocabulary if before and "queries" not in changes else load_queries(settings.queries)
        if settings.refine == "densecrf":
            require_densecrf()
        names = set(NetworkSettings.model_fields)
        same = before and settings.model_dump(include=names) == before.settings.model_dump(include=names)
        network = before.network if before and same else Network(settings)
        return cls(given, settings, network.check_words(vocabulary), network, Rig(settings, network.device))

    def answer(self, sight: Sight) -> Result:
        return self.network.run(lambda: self.label(sight, *self.score(sight)))

    def score(self, sight: Sight) -> tuple[Encoding, Tensor, Stopwatch]:
        network, watch = self.network, Stopwatch(self.network.device)
        network.check_work(sight, self.settings, self.vocabulary)
        encoding = network.encode(sight, self.settings, watch)
        return encoding, network.decode(encoding, self.vocabulary, self.settings, watch), watch

    def label(self, sight: Sight, encoding: Encoding, logits: Tensor, watch: Stopwatch) -> Result:
        # On a GPU, sorting out the losers would cost more than it saves.
        kept = contenders(logits) if logits.is_cpu else torch.arange(len(logits), device=logits.device)
        logits = self.network.refine(logits[kept] if len(kept) < len(logits) else logits, encoding, self.settings)
        watch.lap("refine")
        index, best = winners(logits, (sight.left.shape[0], sight.left.shape[1]))
        ids = kept.int().index_select(0, index.flatten().int()).view_as(index).cpu().numpy()
        arrays = ids.astype(np.min_scalar_type(no_label(len(self.vocabulary)))), best.sigmoid_().cpu().numpy()
        watch.lap("label")
        result = Result(sight, self.vocabulary, self.settings, Labels(*arrays, watch.seconds()))
        _ = result.label  # a range without distances is refused here, not when the result is read
        return result
