"""Examples and the words to ask of them, as a few large tensors."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader

from sense_ros.models.shared.head import Head, Scene
from sense_ros.models.vision import Features
from sense_ros.training.caches import lot
from sense_ros.training.corpus import Corpus
from sense_ros.training.examples import Example, draw_example, samples
from sense_ros.training.targets import relations
from sense_ros.training.views import right_taps

# From the names in a batch to the concepts to ask for.
Asker = Callable[[set[str], np.random.Generator], list[str]]


@dataclass
class Batch:
    tensors: dict[str, Tensor]
    with_right: list[int]
    names: list[set[str]]  # of each example's regions
    concepts: list[str]
    wordings: list[str]
    stride: int

    @classmethod
    def of(cls, corpus: Corpus, examples: Sequence[Example], concepts: list[str], wordings: list[str]) -> "Batch":
        for example in examples:
            example.tensors.setdefault("disparity", torch.zeros_like(example.tensors["pixels"][:1], dtype=torch.half))
        kinds = {name for example in examples for name in example.tensors}
        tensors = {name: torch.stack([one.tensors[name] for one in examples if name in one.tensors]) for name in kinds}
        arrays: dict[str, list[NDArray[Any]]] = {
            "ids": [one.ids for one in examples],
            "regions": [one.regions for one in examples],
            "pieces": [one.pieces for one in examples],
            "is_void": [np.array([region.void for region in one.annotation.regions], bool) for one in examples],
            "whole_regions": [np.array(one.is_whole[: len(one.regions)], bool) for one in examples],
            "whole_pieces": [np.array(one.is_whole[len(one.regions) :], bool) for one in examples],
            "has_parts": [np.array([one.has_parts]) for one in examples],
            "relations": [relations(one.annotation, concepts, corpus.lexicon) for one in examples],
        }
        tensors |= {name: _padded(own) for name, own in arrays.items()}
        with_right = [index for index, example in enumerate(examples) if "right" in example.tensors]
        return cls(
            tensors, with_right, [one.annotation.names for one in examples], concepts, wordings, corpus.config.stride
        )

    def to(self, device: torch.device) -> "Batch":
        self.tensors = {name: tensor.to(device, non_blocking=True) for name, tensor in self.tensors.items()}
        return self

    @functools.cached_property
    def masks(self) -> Tensor:
        """B × regions × h × w in 0..1, at the head's stride."""
        return self._drawn(self.tensors["regions"])

    @functools.cached_property
    def pieces(self) -> Tensor:
        return self._drawn(self.tensors["pieces"])

    def see(self, head: Head, corpus: Corpus) -> Scene:
        tensors, stereo = self.tensors, self.with_right
        pixels, disparity, right = tensors["pixels"] / 255, tensors["disparity"].float(), tensors.get("right")
        if "dense" in tensors:
            encoded = Features(*(tensors[name] for name in Features._fields))
        else:
            with torch.no_grad(), torch.autocast(corpus.device.type, enabled=False):
                encoded = corpus.engine.encode(pixels)
                right = None if right is None else right_taps(corpus.engine, right, corpus.recipe.right_scale)
        left = Features(*(part.to(corpus.dtype) for part in encoded))
        features = head.fuse(left, None, disparity)
        if right is not None:
            taps = right.to(corpus.dtype).split([tap.shape[-1] for tap in left[:3]], -1)
            rows = torch.tensor(stereo, device=corpus.device)
            fused = head.fuse(Features(*(part[rows] for part in left)), taps, disparity[rows])
            features = Features(
                *(mono.index_copy(0, rows, both.to(mono.dtype)) for mono, both in zip(features, fused, strict=True))
            )
        return head.see(pixels, features, disparity)

    def _drawn(self, members: Tensor) -> Tensor:
        ids = self.tensors["ids"]
        masks = members.gather(2, ids.flatten(1).long()[:, None].expand(-1, members.shape[1], -1))
        return F.avg_pool2d(masks.unflatten(2, ids.shape[1:]).float(), samples(self.stride))


def draw_batches(corpus: Corpus, ask: Asker, steps: range, rank: int, world: int) -> Iterable[Batch]:
    """Each is seeded by its step, so that a resumed run draws what an unbroken one would."""
    recipe = corpus.recipe

    def draw(step: Any) -> Batch:
        random = np.random.default_rng([recipe.seed, step, rank])
        # One shape in all processes, so that none waits for another.
        shape = (
            recipe.fresh_crops[int(lot(recipe.seed, step) * len(recipe.fresh_crops))] if recipe.fresh_crops else None
        )
        examples = [draw_example(corpus, shape, random) for _ in range(recipe.batch // world)]
        concepts = ask({name for example in examples for name in example.annotation.names}, random)
        return Batch.of(corpus, examples, concepts, [corpus.lexicon.wording(concept, random) for concept in concepts])

    if not recipe.workers:
        return map(draw, steps)
    cv2.setNumThreads(1)  # its threads do not survive a fork
    numbers: Any = steps
    return DataLoader(numbers, None, collate_fn=draw, num_workers=recipe.workers, multiprocessing_context="fork")


def _padded(arrays: Sequence[NDArray[Any]]) -> Tensor:
    """Stacked, with zeros up to the longest, and never empty."""
    stack = np.zeros((len(arrays), *np.max([array.shape for array in arrays], 0).clip(1)), arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stack)
