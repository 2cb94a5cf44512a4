"""SENSE's loss of one batch: which words to ask of each crop, and how wrong the answers are."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.sense.grouped import GroupedHead, GroupedScene
from sense_ros.models.sense.head import SenseHead
from sense_ros.models.text import PROMPTED
from sense_ros.training.batches import Batch
from sense_ros.training.corpus import Corpus
from sense_ros.training.grouping import grouping_losses
from sense_ros.training.losses import dice, peaks, present_dice, ranking
from sense_ros.training.targets import Targets, targets

# Words that each batch weighs besides its own, for the adapter's loss and as absent queries.
OTHER_WORDS = 128
# The prior's log-odds from which it "likes" a word.
LIKED = -2.0
LEAST_AREA = 0.4  # tokens
_FIRST = 1e3  # more than any chance in a draw


def pixel_weight(wanted: Targets, log_odds: Tensor | None, rows: int, cell: int) -> Tensor:
    """B × words × pixels, for B × words × tokens log-odds and `cell` pixels a token's side."""
    if log_odds is None:
        return wanted.weight(0.0)
    truth = F.max_pool2d(wanted.truth.unflatten(2, (rows * cell, -1)), cell)
    # Around a labelled instance the outline is known, so the prior's spill there is wrong.
    liked = (log_odds.view_as(truth) > LIKED) * (1 - F.max_pool2d(truth, 3, 1, 1))
    return wanted.weight(F.interpolate(liked, scale_factor=cell).flatten(2))


class SenseObjective(nn.Module):
    """A module, so that DistributedDataParallel sees the whole step."""

    def __init__(self, head: SenseHead, corpus: Corpus) -> None:
        super().__init__()
        self.head, self.corpus, self.recipe = head, corpus, corpus.recipe

    def ask(self, names: set[str], random: np.random.Generator) -> list[str]:
        known, lexicon = self.corpus.concepts, self.corpus.lexicon
        others = [known[index] for index in random.choice(len(known), min(OTHER_WORDS, len(known)), replace=False)]
        others += [random.choice(own).item() for name in sorted(names) if (own := lexicon.other_colours(name))]
        return sorted({word for name in names for word in lexicon.answers_to(name)}.union(others))

    def forward(self, batch: Batch, random: np.random.Generator) -> dict[str, Tensor]:
        head, recipe, cell = self.head, self.recipe, self.head.config.cell
        scene, text = batch.see(head, self.corpus), self.corpus.embed(batch.wordings)
        glance, known = head.glance(scene, text[None, :, PROMPTED]), head.familiarity(text[None, :, PROMPTED])
        adapted = glance.pooled + known * glance.change if glance else None
        rows = torch.arange(len(batch.names), device=text.device)[:, None]
        with torch.no_grad(), full_precision(text.device):
            table = batch.tensors["relations"]
            rough = targets(table, F.avg_pool2d(batch.masks, cell))
            rough_weight = rough.weight((glance.log_odds > LIKED).float() if glance else 0.0)
            picks = self._pick(batch, rough.truth, rough_weight, adapted)
            wanted = targets(table[rows, picks], batch.masks)
            truth, weight = (
                wanted.truth,
                pixel_weight(wanted, glance.log_odds[rows, picks] if glance else None, scene.rows, cell),
            )

        familiar: tuple[Tensor, ...] = ()
        if head.config.familiarity:
            forgets, level = torch.rand(2, *picks.shape, 1, device=text.device)
            familiar = (known[0, picks] * torch.where(forgets < recipe.forget_share, (4 * level - 3).clamp(min=0), 1),)
        logits = head(scene, text[picks], *familiar).flatten(2)
        losses = {"bce": recipe.bce_weight * F.binary_cross_entropy_with_logits(logits, truth, weight)}
        if recipe.dice_weight:
            losses["dice"] = recipe.dice_weight * dice(logits, truth, weight, smoothing=cell**2 / 2).mean()
        if recipe.peak_weight:
            losses["peaks"] = recipe.peak_weight * peaks(logits, truth, weight)
        if head.config.adapter_width and glance and adapted is not None and recipe.vocabulary_weight:
            for name, answer in (("pooled", glance.pooled), ("adapted", adapted)):
                wrong = 0.1 * len(text) * F.binary_cross_entropy_with_logits(answer, rough.truth, rough_weight)
                losses[name] = recipe.vocabulary_weight * (
                    wrong + present_dice(answer, rough.truth, rough_weight, LEAST_AREA)
                )
                losses[f"{name}_ranking"] = recipe.ranking_weight * ranking(answer, rough.truth, rough_weight)
        if isinstance(head, GroupedHead) and isinstance(scene, GroupedScene) and recipe.grouping_weight:
            losses |= {
                name: recipe.grouping_weight * loss for name, loss in grouping_losses(head, scene, batch).items()
            }
        return losses

    def _pick(self, batch: Batch, truth: Tensor, weight: Tensor, belief: Tensor | None) -> Tensor:
        """B×Q: present words, rare ones first; and absent ones, half of them the model's worst mistakes."""
        rarity = np.array([max(self.corpus.counts[concept], 5) for concept in batch.concepts]) ** -0.3
        is_own = np.array([[concept in names for concept in batch.concepts] for names in batch.names])
        odds = torch.tensor(np.log(rarity * np.where(is_own, 1, 0.35)), dtype=torch.float32, device=truth.device)
        area = truth.sum(2)
        present, absent = _FIRST * (area > LEAST_AREA), _FIRST * (area == 0)
        mistaken = -odds if belief is None else ((belief.sigmoid() * weight).sum(2) + 1e-3).log()
        count = min(self.recipe.queries, len(batch.concepts))
        negatives = int(count * self.recipe.negative_share + 0.5)
        draws = (
            (count - negatives, torch.maximum(2 * present + odds, absent + mistaken)),
            (negatives - negatives // 2, absent + mistaken),
            (negatives // 2, absent - odds),
        )
        taken, picks = torch.zeros_like(odds), []
        for number, chances in draws:
            picks.append((chances + taken - torch.empty_like(odds).exponential_().log()).topk(number).indices)
            taken.scatter_(1, picks[-1], -10 * _FIRST)
        return torch.cat(picks, 1)
