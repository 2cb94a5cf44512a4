"""From a recipe's data sets to views that are ready to train on."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from sense_ros.arrays import Floats
from sense_ros.datasets import Dataset
from sense_ros.errors import SenseError
from sense_ros.inference.engines.engine import Engine
from sense_ros.models.devices import fastest_dtype
from sense_ros.models.loading import Model
from sense_ros.models.text import CACHED_PHRASES, PROMPTED
from sense_ros.settings import Settings
from sense_ros.training.labelling.describing import Describer, Subject, is_proposed
from sense_ros.training.labelling.naming import Namer
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.recipe import Recipe, Source
from sense_ros.training.regions import Region, cache_masks, name_regions
from sense_ros.training.views import View, cache_features, cached, digest, lot, views_of

T = TypeVar("T")


@dataclass(frozen=True)
class Item:
    features: Path
    masks: Path
    regions: list[Region]
    # The words whose every instance is labelled; None for a phrase set, where any other phrase counts as absent.
    complete: frozenset[str] | None
    surfaces_named: bool


class Corpus:
    def __init__(self, recipe: Recipe, datasets: list[Dataset], lexicon: Lexicon, model: Model) -> None:
        self.recipe, self.lexicon, self.model, self.device = recipe, lexicon, model, model.encoder.mean.device
        self.dtype = fastest_dtype(self.device)
        self.held_out = frozenset(map(lexicon.concept, recipe.held_out))
        sources = list(zip(recipe.data, datasets, strict=True))
        labelled = {name for source, dataset in sources if source.model_labelled for name in dataset.names.values()}
        self._things = sorted(name for name in labelled if not lexicon.is_surface(name))
        self._table: dict[str, Tensor] = {}
        self.training: list[list[Item]] = []
        self.validation: list[Item] = []
        for source, dataset in sources:
            self._add(source, dataset)
        self.counts = Counter(word for items in self.training for item in items for word in self._answers(item))
        self.concepts = sorted(self.counts)
        if not self.concepts:
            raise SenseError("no training frame has a named region; do the label ids match the class names?")
        if len(self.concepts) <= CACHED_PHRASES:
            self._store(self.concepts)

    @functools.cached_property
    def odds(self) -> list[Floats]:
        """For each set, the chance of drawing each view: higher with more words in it, and rarer ones."""
        worth = [
            np.array([0.05 + sum(self.counts[word] ** -0.5 for word in self._answers(item)) for item in items])
            for items in self.training
        ]
        return [own / own.sum() for own in worth]

    def embed(self, words: Sequence[str]) -> Tensor:
        """Q×2×D."""
        if all(word in self._table for word in words):
            return torch.stack([self._table[word] for word in words])
        return self.model.text(words)

    def _store(self, concepts: Sequence[str]) -> None:
        spoken = {word for concept in concepts for word in self.lexicon.synonyms(concept)}
        if words := sorted(spoken - self._table.keys()):
            self._table.update(zip(words, self.model.text.stored(words), strict=True))

    def _answers(self, item: Item) -> list[str]:
        return sorted({word for region in item.regions if region.name for word in self.lexicon.answers_to(region.name)})

    @functools.cached_property
    def _engine(self) -> Engine:
        return Engine(self.model, Settings.of({"precision": self.recipe.encoder_precision}), self.device)

    def _add(self, source: Source, dataset: Dataset) -> None:
        recipe, config, title = self.recipe, self.model.head.config, source.root.name
        validates = _validation_split(dataset, recipe.validation_share)
        views = [
            views_of(frame, config, 0 if apart else source.zoomed_views)
            for frame, apart in zip(dataset.frames, validates, strict=True)
        ]
        _fill(
            f"CLIP on {title}",
            [(view, view.features_path(config, recipe)) for own in views for view in own],
            lambda view, path: cache_features(view, path, self._engine, recipe.right_scale),
        )
        subjects, model_names = self._model_labels(source, [own[0] for own in views], dataset.names)
        jobs = [(view, subjects[index].path if subjects else None) for index, own in enumerate(views) for view in own]
        paths = [
            cached("masks", view.identity, view.frame.void_ids, config.stride, by and by.name) for view, by in jobs
        ]
        _fill(
            f"masks of {title}",
            list(zip(jobs, paths, strict=True)),
            lambda job, path: cache_masks(job[0], path, job[1], config.stride),
        )
        complete, masks = frozenset(dataset.names.values()) or None, iter(paths)
        self.training.append([])
        for own, found, apart in zip(views, model_names, validates, strict=True):
            for view, path in zip(own, masks, strict=False):
                regions = name_regions(
                    path, dataset.names, found, self.lexicon, frozenset() if apart else self.held_out
                )
                item = Item(view.features_path(config, recipe), path, regions, complete, source.name_segments)
                (self.validation if apart else self.training[-1]).append(item)

    def _model_labels(
        self, source: Source, views: list[View], names: dict[int, str]
    ) -> tuple[list[Subject], list[list[str]]]:
        config, lexicon, nameless = self.model.head.config, self.lexicon, [list[str]() for _ in views]
        if not source.model_labelled:
            return [], nameless
        if not (config.reads_dense and config.backbone == "vit-b16"):
            raise SenseError("model labels need a model with the prior, on vit-b16")
        sortable = frozenset(label for label, name in names.items() if name in lexicon.sorted_into)
        wanted = [label for label, name in names.items() if name in map(lexicon.concept, source.propose_with)]
        subjects = [
            Subject(
                view.frame,
                names,
                sortable if config.model == "sense" else frozenset(),
                is_proposed(view.frame, source.propose_share, wanted),
                view.features_path(config, self.recipe),
            )
            for view in views
        ]
        describer = Describer(self.device)
        _fill(
            f"model labels of {source.root.name}",
            [(subject, subject.path) for subject in subjects],
            lambda subject, _: describer.describe(subject),
        )
        if config.model == "devlmatch":  # SAM's masks are nodes of its graph, and need no name
            return subjects, nameless
        return subjects, Namer(subjects, lexicon, self._meanings).name(source.name_segments, self._things)

    def _meanings(self, concepts: Sequence[str]) -> Tensor:
        self._store(concepts)
        means = [self.embed(self.lexicon.synonyms(concept))[:, PROMPTED].mean(0) for concept in concepts]
        return F.normalize(torch.stack(means), dim=-1).cpu()


def _validation_split(dataset: Dataset, share: float) -> list[bool]:
    """By content, so that a frame stays on its side when the set grows, and copies of a picture stay together."""
    lots = [lot("split", digest(frame.image)) for frame in dataset.frames]
    bar = min(max(share, min(lots) + 1e-15), max(lots))
    return [own < bar for own in lots]


def _fill(title: str, jobs: list[tuple[T, Path]], make: Callable[[T, Path], None]) -> None:
    """Make the cache files that are missing."""
    if missing := [(job, path) for job, path in jobs if not path.exists()]:
        for job, path in tqdm(missing, title, disable=None):
            make(job, path)
