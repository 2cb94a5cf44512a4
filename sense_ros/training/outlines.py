"""All masks of a frame, from people and from SAM, before any is given a name. They are cached as atoms."""

import json
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open

from sense_ros.arrays import Mask
from sense_ros.datasets import VOID, Sample
from sense_ros.models.checkpoint import read_tensors, save_tensors
from sense_ros.training.atoms import Atoms, Box
from sense_ros.training.labelling.colours import COLOURS, colour_ids, main_colour

# The label of the whole frame in phrase sets, which have no label image.
UNLABELLED = 256
MOST_PROPOSALS = 24
LARGEST_PROPOSAL = 0.25  # of the frame
# A proposal that is this much of a segment or a thing adds nothing to it.
SAME_REGION = 0.8
INSIDE, MOST_MISSED = 0.8, 0.4
LEAST_THING = 12  # pixels


class Kind(IntEnum):
    SEGMENT = 0  # the pixels of one label
    THING = 1  # one instance in a segment of things
    PROPOSAL = 2  # SAM's, and worth a name
    PIECE = 3  # SAM's other masks
    PHRASE = 4


class Outline(NamedTuple):
    kind: int
    label: int  # that of the segment in which most of it lies
    box: Box
    share: float  # of the frame
    colour: str
    phrase: str = ""


def cache_outlines(sample: Sample, things: Collection[int], proposals: Sequence[Mask], path: Path) -> None:
    """`things` are the labels whose segments hold countable things."""
    labels = np.full(sample.left.shape[:2], UNLABELLED) if sample.labels is None else sample.labels
    atoms = Atoms(labels, [*proposals, *sample.phrases.values()])
    proposed = [atoms.of(mask) for mask in proposals]
    present: list[int] = np.unique(atoms.labels).tolist()
    found = [(Kind.SEGMENT, label, atoms.labels == label, "") for label in present]
    found += [
        (Kind.THING, label, one, "") for label in present if label in things for one in _things(atoms, label, proposed)
    ]
    known, named = [(label, atoms.size(member), member) for _, label, member, _ in found], 0
    for member in proposed:
        inside, size = np.bincount(atoms.labels[member], atoms.sizes[member]), atoms.size(member)
        host = int(inside.argmax())
        is_known = any(
            atoms.size(member & other) > SAME_REGION * whole for label, whole, other in known if label == host != VOID
        )
        is_new = not is_known and inside[host] > 0.6 * size and size < LARGEST_PROPOSAL * labels.size
        named += is_new
        found.append((Kind.PROPOSAL if is_new and named <= MOST_PROPOSALS else Kind.PIECE, host, member, ""))
    found += [
        (Kind.PHRASE, UNLABELLED, atoms.of(mask), phrase) for phrase, mask in sample.phrases.items() if mask.any()
    ]
    colours = atoms.counts(colour_ids(sample.left), len(COLOURS) + 1)
    outlines = [
        Outline(kind, label, atoms.box(member), atoms.size(member) / labels.size, main_colour(member @ colours), phrase)
        for kind, label, member, phrase in found
    ]
    members = np.packbits([member for _, _, member, _ in found], axis=1)
    ids = atoms.ids.astype(np.int16) if len(atoms.sizes) < 1 << 15 else atoms.ids
    save_tensors(path, {"ids": torch.tensor(ids), "members": torch.tensor(members)}, {"outlines": json.dumps(outlines)})


def read_outlines(path: Path) -> list[Outline]:
    with safe_open(path, "pt") as file:
        return [Outline(*fields) for fields in json.loads(file.metadata()["outlines"])]


def read_atoms(path: Path) -> tuple[NDArray[Any], Mask]:
    """The H×W atom ids, and outlines × atoms."""
    tensors = read_tensors(path)[0]
    return tensors["ids"].numpy(), np.unpackbits(tensors["members"].numpy(), axis=1).view(bool)


def _things(atoms: Atoms, label: int, proposals: list[Mask]) -> Iterator[Mask]:
    """The largest proposals that tile a segment, or where they miss much of a connected piece, that piece."""
    segment = atoms.labels == label
    free, chosen = segment.copy(), []
    for member in sorted(proposals, key=atoms.size, reverse=True):
        if atoms.size(member & free) >= INSIDE * atoms.size(member):
            chosen.append(member & free)
            free &= ~member
    sizes, missed = (np.bincount(atoms.pieces, atoms.sizes * own) for own in (segment, free))
    unsplit = np.flatnonzero((missed > MOST_MISSED * sizes) & (sizes >= LEAST_THING))
    chosen = [member & ~np.isin(atoms.pieces, unsplit) for member in chosen]
    owners = np.bincount(
        [piece for member in chosen for piece in np.unique(atoms.pieces[member])], minlength=len(sizes)
    )
    # What SAM left of a piece goes to the thing on it, if there is just one.
    chosen = [member | np.isin(atoms.pieces, atoms.pieces[member]) & (owners == 1)[atoms.pieces] for member in chosen]
    return (one for one in (*chosen, *(atoms.pieces == piece for piece in unsplit)) if atoms.size(one) >= LEAST_THING)
