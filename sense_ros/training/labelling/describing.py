"""The slow half of model labelling, cached per frame: SAM's masks, and CLIP's embeddings of every candidate."""

import functools
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.arrays import Mask, Rgb
from sense_ros.camera.image_files import read_ids
from sense_ros.datasets import SampleFiles
from sense_ros.files import atomic_path, cache_folder
from sense_ros.inference.engines.engine import Engine
from sense_ros.models.checkpoint import read_tensors, save_tensors
from sense_ros.models.devices import fastest_dtype
from sense_ros.models.loading import PRIOR_ALONE, new_model
from sense_ros.settings import Settings
from sense_ros.training.labelling.candidates import Kind, close_ups, find_candidates, pooled, whereabouts
from sense_ros.training.labelling.proposals import Proposer
from sense_ros.training.views import cached, digest


@dataclass(frozen=True)
class Subject:
    """A frame to label."""

    frame: SampleFiles
    names: dict[int, str]
    sortable: frozenset[int]
    propose: bool
    features: Path  # of its whole view

    @property
    def path(self) -> Path:
        files = [digest(path) for path in self.frame.files]
        return cached(
            "candidates", files, sorted(self.names), sorted(self.sortable), self.propose, *self.frame.void_ids
        )


class Describer:
    def __init__(self, device: torch.device) -> None:
        self.device = device

    @functools.cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.device, fastest_dtype(self.device))

    @functools.cached_property
    def _engine(self) -> Engine:
        model = new_model(PRIOR_ALONE.model_copy(update={"blocks": (3, 7, 10)})).to(self.device)
        return Engine(model, Settings.of({}), self.device)

    def describe(self, subject: Subject) -> None:
        sample, tensors = subject.frame.load(), {}
        assert sample.labels is not None
        proposals = self._proposals(subject.frame, sample.left) if subject.propose else np.empty(0, bool)
        if found := find_candidates(sample.labels, set(subject.names), set(subject.sortable), proposals):
            kinds, hosts, masks = (list(column) for column in zip(*found, strict=True))
            stacked, (view, _) = torch.tensor(np.stack(masks)), read_tensors(subject.features)
            grid = (view["pixels"].shape[1] // PRIOR_ALONE.patch, view["pixels"].shape[2] // PRIOR_ALONE.patch)
            taps = torch.cat(
                [F.layer_norm(view[tap][1:].float(), view[tap].shape[1:]) for tap in ("middle", "late")], 1
            )
            in_place = F.normalize(pooled(stacked, F.normalize(view["dense"].float(), dim=-1), grid), dim=-1)
            close = in_place[:, None].repeat(1, 2, 1)
            if near := [index for index, kind in enumerate(kinds) if kind != Kind.SEGMENT]:
                isolate = [kinds[index] == Kind.PROPOSAL for index in near]
                close[near] = close_ups(self._engine, sample.left, [masks[index] for index in near], isolate)
            tensors = {
                "kinds": torch.tensor(kinds),
                "hosts": torch.tensor(hosts),
                "masks": torch.tensor(np.packbits(np.stack(masks), axis=-1)),
                "embeddings": torch.cat([in_place[:, None], close], 1).half(),
                "looks": torch.cat([pooled(stacked, taps, grid), whereabouts(stacked)], 1).half(),
            }
        save_tensors(subject.path, tensors)

    def _proposals(self, frame: SampleFiles, image: Rgb) -> Mask:
        path = cache_folder() / "training" / "proposals" / f"{digest(frame.image)}.npz"
        if not path.exists():
            with atomic_path(path) as partial:
                np.savez_compressed(partial, masks=self._proposer(image))
        masks: Mask = np.load(path)["masks"]
        return masks


def is_proposed(frame: SampleFiles, share: float, labels: Collection[int]) -> bool:
    if int(digest(frame.image), 16) < share * 16**24:
        return True
    return bool(labels and frame.labels and np.isin(read_ids(frame.labels), list(labels)).any())


def unpacked_masks(masks: Tensor, width: int) -> Mask:
    return np.unpackbits(masks.numpy(), axis=-1, count=width).astype(bool)
