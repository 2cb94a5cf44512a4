"""What a view's regions say of any word: yes, no, or nothing.

Labels are partial. A person is not "no shirt" because nobody outlined the shirt, and a head that is taught so
unlearns every word outside its training set.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sense_ros.arrays import Mask
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.regions import Annotation, Region

YES, OPEN, DOUBT, OPEN_ON_TOP, CLEARS_DOUBT, SETTLES = range(6)
DOUBT_WEIGHT = 0.6


class Targets(NamedTuple):
    """B × words × pixels each, from 0 to 1."""

    truth: Tensor
    unknown: Tensor
    # Probably not the word, but an instance there would have gone unlabelled.
    doubt: Tensor

    def weight(self, liked: Tensor | float) -> Tensor:
        """Doubtful pixels count as a weak "no", except where the prior likes the word."""
        left_out = self.unknown + self.doubt * (1 - DOUBT_WEIGHT * (1 - liked))
        return torch.maximum(1 - left_out.clamp(max=1), self.truth)


def relations(item: Annotation, words: Sequence[str], lexicon: Lexicon) -> Mask:
    """Words × 6 × regions."""
    table = np.zeros((len(item.regions), 6, len(words)), bool)
    index = {word: row for row, word in enumerate(words)}
    complete = np.array([item.complete is None or word in item.complete for word in words])
    surface = np.array([lexicon.is_surface(word) for word in words])

    def among(concepts: frozenset[str]) -> np.ndarray:
        found = np.zeros(len(words), bool)
        found[[index[concept] for concept in concepts if concept in index]] = True
        return found

    for column, region in enumerate(item.regions):
        yes, maybe = among(lexicon.answers_to(region.name)), among(lexicon.may_answer_to(region.name))
        entry = table[column]
        entry[YES] = yes
        if region.host and not stands_alone(region, lexicon):
            narrows = region.name in lexicon.covers(region.host.name)
            entry[OPEN_ON_TOP], entry[CLEARS_DOUBT], entry[SETTLES] = maybe & ~yes, not narrows, narrows
        elif not region.name:
            entry[DOUBT] = region.void | ~complete
        else:
            may_hide = lexicon.is_surface(region.name) & ~complete & ~(surface & item.surfaces_named)
            entry[OPEN], entry[DOUBT] = maybe & ~yes, may_hide | among(lexicon.words_for_parts(region.name)) & ~complete
    return table.T


def stands_alone(region: Region, lexicon: Lexicon) -> bool:
    """Whether it hides its host, as a pole does the sky, rather than being a part or a kind of it."""
    host = region.host.name if region.host else ""
    return bool(host) and region.name not in lexicon.parts(host) and not (lexicon.may_answer_to(region.name) & {host})


def hide_hosts(regions: Sequence[Region], members: Mask, lexicon: Lexicon) -> Mask:
    """Outlines × atoms, each host less what hides it."""
    members = members.copy()
    for region in regions:
        if region.host and stands_alone(region, lexicon):
            members[region.host.row] &= ~members[region.row]
    return members


def targets(table: Tensor, masks: Tensor) -> Targets:
    """From B × words × 6 × regions and B × regions × h × w."""
    maps = (table.flatten(1, 2).float() @ masks.flatten(2)).clamp_(max=1).unflatten(1, (-1, 6)).unbind(2)
    return Targets(
        maps[YES], maps[OPEN] * (1 - maps[SETTLES]) + maps[OPEN_ON_TOP], maps[DOUBT] * (1 - maps[CLEARS_DOUBT])
    )
