"""From a recipe's data sets to frames that are ready to train on."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.arrays import Floats
from sense_ros.datasets import Dataset, SampleFiles
from sense_ros.errors import SenseError
from sense_ros.inference.engines.engine import Engine
from sense_ros.models.devices import training_dtype
from sense_ros.models.loading import Model
from sense_ros.models.text import CACHED_PHRASES, PROMPTED
from sense_ros.settings import Settings
from sense_ros.training.caches import cached, digest, fill, lot
from sense_ros.training.labelling.describing import Describer, Subject
from sense_ros.training.labelling.naming import Namer
from sense_ros.training.labelling.proposals import POINTS, SIDE, Proposer
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.outlines import cache_outlines, read_outlines
from sense_ros.training.recipe import Recipe, Source
from sense_ros.training.regions import Annotation, name_regions
from sense_ros.training.views import View, cache_features


@dataclass(frozen=True)
class Item:
    view: View
    annotation: Annotation
    is_proposed: bool


class Corpus:
    def __init__(self, recipe: Recipe, datasets: list[Dataset], lexicon: Lexicon, model: Model) -> None:
        self.recipe, self.lexicon, self.model, self.device = recipe, lexicon, model, model.encoder.mean.device
        self.config, self.dtype = model.head.config, training_dtype(self.device)
        self.held_out = frozenset(map(lexicon.concept, recipe.held_out))
        sources = list(zip(recipe.data, datasets, strict=True))
        labelled = {name for source, dataset in sources if source.model_labelled for name in dataset.names.values()}
        self._things = sorted(name for name in labelled if not lexicon.is_surface(name))
        self._table: dict[str, Tensor] = {}
        self.training: list[list[Item]] = []
        self.validation: list[Item] = []
        proposer, describer = Proposer(self.device), Describer(self.device, self.config.backbone)
        for source, dataset in sources:
            self._add(source, dataset, proposer, describer)
        self.counts = Counter(word for items in self.training for item in items for word in self._answers(item))
        self.concepts = sorted(self.counts)
        if not self.concepts:
            raise SenseError("no training frame has a named region; do the label ids match the class names?")
        if len(self.concepts) <= CACHED_PHRASES:
            self._store([word for concept in self.concepts for word in (concept, *lexicon.other_colours(concept))])

    @functools.cached_property
    def odds(self) -> list[Floats]:
        """For each set, the chance of drawing each view: higher with more words in it, and rarer ones."""
        worth = [
            np.array([0.05 + sum(self.counts[word] ** -0.5 for word in self._answers(item)) for item in items])
            for items in self.training
        ]
        return [own / own.sum() for own in worth]

    @functools.cached_property
    def engine(self) -> Engine:
        return Engine(
            self.model, Settings.of({"precision": self.recipe.encoder_precision}), self.device, captures=False
        )

    def embed(self, words: Sequence[str]) -> Tensor:
        """Q×2×D."""
        if all(word in self._table for word in words):
            return torch.stack([self._table[word] for word in words])
        return self.model.text(words)

    def _store(self, concepts: Sequence[str]) -> None:
        spoken = {word for concept in concepts for word in self.lexicon.wordings(concept)}
        if words := sorted(spoken - self._table.keys()):
            self._table.update(zip(words, self.model.text.stored(words), strict=True))

    def _answers(self, item: Item) -> list[str]:
        return sorted({word for name in item.annotation.names for word in self.lexicon.answers_to(name)})

    def _add(self, source: Source, dataset: Dataset, proposer: Proposer, describer: Describer) -> None:
        recipe, lexicon, names, title = self.recipe, self.lexicon, dataset.names, source.root.name
        things = sorted(label for label, name in names.items() if not lexicon.is_surface(name))
        wanted = [label for label, name in names.items() if name in map(lexicon.concept, source.propose_with)]
        jobs = [(frame, _is_proposed(frame, source.propose_share, wanted)) for frame in dataset.frames]
        paths = [
            cached(
                "outlines",
                [*map(digest, one.files)],
                one.void_ids,
                things,
                propose and (SIDE, POINTS),
                *([one.name] if one.phrases else []),  # frames of one image differ in their phrases
            )
            for one, propose in jobs
        ]

        def outline(job: tuple[SampleFiles, bool], path: Path) -> None:
            sample = job[0].load()
            cache_outlines(sample, things, list(proposer(sample.left)) if job[1] else [], path)

        fill(f"masks of {title}", list(zip(jobs, paths, strict=True)), outline)
        subjects = [
            Subject(frame, path, read_outlines(path), names, lexicon)
            for (frame, _), path in zip(jobs, paths, strict=True)
        ]
        model_names: list[dict[int, str]] = [{} for _ in subjects]
        # For DeVLMatch, SAM's masks are nodes of its graph, and need no name.
        if source.model_labelled and self.config.model == "sense":
            described = [(subject, describer.path(subject)) for subject in subjects]
            fill(f"model labels of {title}", described, describer.describe)
            namer = Namer(described, lexicon, functools.partial(_meanings, describer, lexicon))
            model_names = namer.name(source.name_segments, self._things)
        self.training.append([])
        fixed = []
        for subject, found, (frame, is_proposed), apart in zip(
            subjects, model_names, jobs, _validation_split(dataset, recipe.validation_share), strict=True
        ):
            regions = name_regions(subject.outlines, names, found, lexicon, frozenset() if apart else self.held_out)
            annotation = Annotation(regions, frozenset(names.values()) or None, source.name_segments)
            zoomed = 0 if apart or recipe.fresh_crops else int(source.zoomed_views + lot("zoomed", digest(frame.image)))
            views = [View(frame, subject.masks, subject.outlines, index, self.config) for index in range(1 + zoomed)]
            (self.validation if apart else self.training[-1]).extend(
                Item(view, annotation, is_proposed) for view in views
            )
            fixed += views if apart or not recipe.fresh_crops else []
        fill(
            f"features of {title}",
            [(view, view.features_path(recipe)) for view in fixed],
            lambda view, path: cache_features(view, path, self.engine, recipe.right_scale),
        )


def _meanings(describer: Describer, lexicon: Lexicon, concepts: Sequence[str]) -> Tensor:
    synonyms = [lexicon.synonyms(concept) for concept in concepts]
    embeddings = describer.model.text([word for own in synonyms for word in own])[:, PROMPTED].cpu()
    return F.normalize(torch.stack([own.mean(0) for own in embeddings.split([*map(len, synonyms)])]), dim=-1)


def _is_proposed(frame: SampleFiles, share: float, labels: list[int]) -> bool:
    if int(digest(frame.image), 16) < share * 16**24:
        return True
    return bool(labels and (ids := frame.read_labels()) is not None and np.isin(ids, labels).any())


def _validation_split(dataset: Dataset, share: float) -> list[bool]:
    """By content, so that a frame stays on its side when the set grows, and copies of a picture stay together."""
    lots = [lot("split", digest(frame.image)) for frame in dataset.frames]
    bar = min(max(share, min(lots) + 1e-15), max(lots))
    return [own < bar for own in lots]
