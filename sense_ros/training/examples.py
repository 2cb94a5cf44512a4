"""One crop of a frame, with what is known of it. All of this runs on the CPU, in any process."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sense_ros.arrays import Mask, Shape
from sense_ros.models.checkpoint import read_tensors
from sense_ros.models.vision import Features
from sense_ros.training.corpus import Corpus, Item
from sense_ros.training.outlines import Kind, read_atoms
from sense_ros.training.regions import Annotation
from sense_ros.training.spoiling import blank, spoiled
from sense_ros.training.targets import hide_hosts, stands_alone
from sense_ros.training.views import Cut, fresh_cut, pictures

BLANK_SHARE = 0.03  # of the spoiled crops


@dataclass(frozen=True)
class Example:
    # `pixels`, and perhaps `disparity`, `right` and the features. With features, `right` is taps rather than pixels.
    tensors: dict[str, Tensor]
    annotation: Annotation
    ids: NDArray[Any]  # of atoms, at `samples` times the head's resolution
    regions: Mask  # regions × atoms
    pieces: Mask  # the same for the outlines without a name
    # For the regions and then the pieces: whether it is one whole thing or one stretch of stuff, rather than a part.
    is_whole: list[bool]
    has_parts: bool  # without SAM's masks, a frame says nothing of parts


def samples(stride: int) -> int:
    """A mask is the mean of this many samples each way, so that thin things keep a share of a logit."""
    return min(stride, 2)


def whole_example(corpus: Corpus, item: Item) -> Example:
    tensors = read_tensors(item.view.features_path(corpus.recipe))[0]
    return _example(corpus, item, tensors, *_atoms(corpus, item, item.view.cut))


def draw_example(corpus: Corpus, shape: Shape | None, random: np.random.Generator) -> Example:
    """With a `shape` it is cut afresh, and otherwise from a fixed view."""
    recipe = corpus.recipe
    weights = np.array([source.weight for source in recipe.data])
    source = random.choice(len(weights), p=weights / weights.sum())
    item = corpus.training[source][random.choice(len(corpus.odds[source]), p=corpus.odds[source])]
    with_right, with_disparity = (random.random(2) >= (recipe.drop_right, recipe.drop_disparity)).tolist()
    if shape is None:
        return _from_view(corpus, item, with_right, with_disparity, random)
    sample = item.view.frame.load()
    is_stereo = any(part is not None for part in (sample.right, sample.disparity, sample.depth))
    with_right = with_right and is_stereo and bool(recipe.right_scale)
    # A mirrored pair is no left and right view.
    cut = fresh_cut(item.view.outlines, shape, not with_right and random.random() < 0.5, random)
    tensors = pictures(sample, cut, random.random() if with_right or with_disparity else None, with_right)
    if not with_disparity:
        tensors.pop("disparity", None)
    ids, members = _atoms(corpus, item, cut)
    if not with_right and random.random() < recipe.spoil_share:
        image, is_grey = spoiled(tensors["pixels"].permute(1, 2, 0).contiguous().numpy(), random)
        if random.random() < BLANK_SHARE:
            image, members, tensors = blank(shape, random), np.zeros_like(members), {}
        if is_grey:
            regions = [replace(one, name=corpus.lexicon.colourless(one.name)) for one in item.annotation.regions]
            item = replace(item, annotation=replace(item.annotation, regions=regions))
        tensors["pixels"] = torch.from_numpy(image).permute(2, 0, 1)
    return _example(corpus, item, tensors, ids, members)


def _from_view(
    corpus: Corpus, item: Item, with_right: bool, with_disparity: bool, random: np.random.Generator
) -> Example:
    config, stored = corpus.config, read_tensors(item.view.features_path(corpus.recipe))[0]
    kept = {"right": with_right, "disparity": with_disparity}
    stored = {name: tensor for name, tensor in stored.items() if kept.get(name, True)}
    grid, side = (
        [length // config.patch for length in item.view.cut.shape],
        min(corpus.recipe.crop, config.window) // config.patch,
    )
    top, left = (int(random.integers(length - side + 1)) for length in grid)
    # Mirrored features are nearly those of the mirrored picture.
    mirror = "right" not in stored and random.random() < 0.5
    across = torch.arange(left, left + side)
    patches = (torch.arange(top, top + side)[:, None] * grid[1] + (across.flip(0) if mirror else across)).flatten()
    tokens = torch.cat([torch.zeros(1, dtype=torch.long), patches + 1])

    def cropped(maps: Tensor) -> Tensor:
        scale = maps.shape[-2] // grid[0]
        part = maps[..., top * scale : (top + side) * scale, left * scale : (left + side) * scale]
        return part.flip(-1) if mirror else part

    tensors = {
        name: tensor[patches if name == "dense" else tokens]
        if name in ("right", *Features._fields)
        else cropped(tensor)
        for name, tensor in stored.items()
    }
    ids, members = _atoms(corpus, item, item.view.cut)
    return _example(corpus, item, tensors, cropped(torch.from_numpy(ids)).numpy(), members)


def _atoms(corpus: Corpus, item: Item, cut: Cut) -> tuple[NDArray[Any], Mask]:
    (ids, members), stride = read_atoms(item.view.masks), corpus.config.stride
    size = [side * samples(stride) // stride for side in cut.shape[::-1]]
    return cv2.resize(cut(ids), size, interpolation=cv2.INTER_NEAREST_EXACT), members


def _example(corpus: Corpus, item: Item, tensors: dict[str, Tensor], ids: NDArray[Any], members: Mask) -> Example:
    """With the atoms and outlines that are in view."""
    lexicon, outlines = corpus.lexicon, item.view.outlines
    in_view = np.bincount(ids.ravel(), minlength=members.shape[1]) > 0
    members = hide_hosts(item.annotation.regions, members[:, in_view], lexicon)
    shown = np.count_nonzero(members, axis=1)
    regions = [region for region in item.annotation.regions if shown[region.row]]
    rows = [region.row for region in regions]
    # DeVLMatch takes the pieces for SAM's masks.
    has_pieces = item.is_proposed or corpus.config.model == "sense"
    pieces = sorted(set(np.flatnonzero(shown).tolist()) - set(rows)) if has_pieces else []
    split = {outline.label for outline in outlines if outline.kind == Kind.THING}
    wholes = {
        region.row
        for region in regions
        if (
            stands_alone(region, lexicon)
            if region.host
            else not region.void and outlines[region.row].label not in split
        )
    }
    # Where SAM has not looked, a stretch of stuff may hold things that nobody outlined.
    is_whole = [(item.is_proposed and row in wholes) or outlines[row].kind == Kind.THING for row in rows + pieces]
    renumbered = (in_view.cumsum(dtype=np.int32) - 1)[ids]
    annotation = replace(item.annotation, regions=regions)
    return Example(tensors, annotation, renumbered, members[rows], members[pieces], is_whole, item.is_proposed)
