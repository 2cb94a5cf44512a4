"""Random crops of cached views."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from sense_ros.models.checkpoint import read_tensors
from sense_ros.models.shared.head import Head, Scene
from sense_ros.models.vision import Features
from sense_ros.training.corpus import Corpus, Item
from sense_ros.training.targets import region_masks


@dataclass(frozen=True)
class Example:
    """Pixels, features, disparity and right taps are batches of one."""

    item: Item
    pixels: Tensor
    features: Features
    disparity: Tensor
    right: list[Tensor] | None
    masks: Tensor
    pieces: Tensor  # the masks that no region took: SAM's, left nameless


def whole_example(corpus: Corpus, item: Item) -> Example:
    return _example(corpus, item, None)


def draw_example(corpus: Corpus, random: np.random.Generator) -> Example:
    weights = np.array([source.weight for source in corpus.recipe.data])
    source = random.choice(len(weights), p=weights / weights.sum())
    items = corpus.training[source]
    return _example(corpus, items[random.choice(len(items), p=corpus.odds[source])], random)


def _example(corpus: Corpus, item: Item, random: np.random.Generator | None) -> Example:
    recipe, device, config = corpus.recipe, corpus.device, corpus.model.head.config
    stored, masks = read_tensors(item.features)[0], read_tensors(item.masks)[0]["masks"]
    grid = rows, columns = stored["pixels"].shape[1] // config.patch, stored["pixels"].shape[2] // config.patch
    top, left, mirror = 0, 0, False
    if random is not None:
        rows = columns = min(recipe.crop, config.window) // config.patch
        top, left = (int(random.integers(side - rows + 1)) for side in grid)
        for name, share in (("right", recipe.drop_right), ("disparity", recipe.drop_disparity)):
            if random.random() < share:
                stored.pop(name, None)
        # Mirrored features are nearly those of the mirrored picture, but a mirrored pair is no left and right view.
        mirror = "right" not in stored and random.random() < 0.5
    across = torch.arange(left, left + columns)
    patches = (torch.arange(top, top + rows)[:, None] * grid[1] + (across.flip(0) if mirror else across)).flatten()
    tokens = torch.cat([torch.zeros(1, dtype=torch.long), patches + 1])

    def cut(maps: Tensor, scale: int) -> Tensor:
        part = maps[:, top * scale : (top + rows) * scale, left * scale : (left + columns) * scale].to(device)
        return part.flip(2) if mirror else part

    def pick(name: str) -> Tensor:
        return stored[name].index_select(0, patches if name == "dense" else tokens)[None].to(device, corpus.dtype)

    pixels, features = cut(stored["pixels"], config.patch)[None] / 255, Features(*map(pick, Features._fields))
    disparity = (
        cut(stored["disparity"], config.patch)[None].float()
        if "disparity" in stored
        else torch.zeros_like(pixels[:, :1])
    )
    right = list(pick("right").split([tap.shape[-1] for tap in features[:3]], -1)) if "right" in stored else None
    masks = cut(masks, config.cell)
    nameless = sorted(set(range(len(masks))) - {region.row for region in item.regions})
    regions = region_masks(item, masks, corpus.lexicon)
    return Example(item, pixels, features, disparity, right, regions, masks[nameless] / 255)


def see(head: Head, examples: Sequence[Example]) -> Scene:
    fused = [head.fuse(example.features, example.right, example.disparity) for example in examples]
    features = Features(*(torch.cat(parts) for parts in zip(*fused, strict=True)))
    pixels, disparity = (torch.cat([getattr(one, name) for one in examples]) for name in ("pixels", "disparity"))
    return head.see(pixels, features, disparity)
