"""A view's regions: their masks at the head's stride, cached, and their names."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F

from sense_ros.arrays import Mask
from sense_ros.datasets import VOID
from sense_ros.models.checkpoint import read_tensors, save_tensors
from sense_ros.training.labelling.candidates import Kind
from sense_ros.training.labelling.colours import colour_ids, main_colour
from sense_ros.training.labelling.describing import unpacked_masks
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.views import View

# The id under which phrase sets, which have no label image, keep the whole frame.
WHOLE = -1


class Outline(NamedTuple):
    """What the cache says of one mask, before any name is chosen."""

    label: int  # its own id, or its host's
    candidate: int | None = None
    phrase: str = ""
    colour: str = ""
    is_segment: bool = False


@dataclass(frozen=True)
class Region:
    row: int  # in the view's masks
    name: str  # empty for none
    host: "Region | None" = None  # what it lies on; regions without one tile the view
    void: bool = False


def cache_masks(view: View, path: Path, candidates: Path | None, stride: int) -> None:
    sample = view.frame.load()
    labels = np.full(sample.left.shape[:2], WHOLE) if sample.labels is None else sample.labels
    stored = read_tensors(candidates)[0] if candidates else {}
    found: list[tuple[Outline, Mask]] = []
    segments = {}
    if stored:
        masks = unpacked_masks(stored["masks"], labels.shape[1])
        for index, (kind, host) in enumerate(zip(stored["kinds"].tolist(), stored["hosts"].tolist(), strict=True)):
            if kind == Kind.SEGMENT:
                segments[host] = index
            else:
                found.append((Outline(host, index), masks[index]))
    found[:0] = [
        (Outline(label, segments.get(label), is_segment=True), labels == label) for label in np.unique(labels).tolist()
    ]
    found += [(Outline(WHOLE, phrase=phrase), mask) for phrase, mask in sample.phrases.items()]
    cut, colours = view.cutter(sample), colour_ids(sample.left)
    whole = torch.stack([cut(mask) for _, mask in found]).byte() * 255
    small = F.interpolate(whole[None], [side // stride for side in cut.shape], mode="bilinear", antialias=True)[0]
    kept = [row for row in range(len(found)) if small[row].max() > 127]
    outlines = [found[row][0]._replace(colour=main_colour(colours, found[row][1])) for row in kept]
    save_tensors(path, {"masks": small[kept]}, {"outlines": json.dumps(outlines)})


def name_regions(
    path: Path, names: dict[int, str], model_names: list[str], lexicon: Lexicon, held_out: frozenset[str]
) -> list[Region]:
    """A region that answers to a held-out word loses its name."""
    tiles: dict[int, Region] = {}
    regions = []
    for row, fields in enumerate(json.loads(read_tensors(path)[1]["outlines"])):
        outline = Outline(*fields)
        named_by_model = model_names and outline.candidate is not None
        name = model_names[outline.candidate or 0] if named_by_model else lexicon.concept(outline.phrase)
        if outline.is_segment:
            name = names.get(outline.label, name)
        if lexicon.answers_to(name) & held_out:
            name = ""
        if outline.colour and name in lexicon.coloured:
            name = f"{outline.colour} {name}"
        if outline.is_segment:
            tiles[outline.label] = Region(row, name, void=outline.label == VOID)
            regions.append(tiles[outline.label])
        elif name and outline.label in tiles:
            regions.append(Region(row, name, tiles[outline.label]))
    return regions
