"""SENSE's loss of one batch: which words to ask of each crop, and how wrong the answers are."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.sense.head import SenseHead
from sense_ros.models.sense.shipped import ShippedHead
from sense_ros.models.text import PROMPTED
from sense_ros.training.corpus import Corpus
from sense_ros.training.examples import Example, see
from sense_ros.training.losses import dice, present_dice, ranking
from sense_ros.training.targets import Targets, relations, targets

# Words that each batch weighs besides its own, for the adapter's loss and as absent queries.
OTHER_WORDS = 128
# The prior's log-odds from which it "likes" a word.
LIKED = -2.0
LEAST_AREA = 0.4  # tokens


def pixel_weight(wanted: Targets, log_odds: Tensor | None, rows: int, cell: int) -> Tensor:
    """Words × pixels, for words × tokens log-odds and `cell` pixels a token's side."""
    if log_odds is None:
        return wanted.weight(0.0)
    truth = F.max_pool2d(wanted.truth.unflatten(1, (rows * cell, -1)), cell)
    # Around a labelled instance the outline is known, so the prior's spill there is wrong.
    liked = (log_odds.view_as(truth) > LIKED) * (1 - F.max_pool2d(truth, 3, 1, 1))
    return wanted.weight(F.interpolate(liked[None], scale_factor=cell)[0].flatten(1))


class SenseObjective(nn.Module):
    """A module, so that DistributedDataParallel sees the whole step."""

    def __init__(self, head: SenseHead, corpus: Corpus) -> None:
        super().__init__()
        self.head, self.corpus, self.recipe = head, corpus, corpus.recipe

    def forward(self, examples: Sequence[Example], random: np.random.Generator) -> dict[str, Tensor]:
        head, corpus, recipe = self.head, self.corpus, self.recipe
        scene, cell = see(head, examples), head.config.cell
        concepts = self._concepts(examples, random)
        text = corpus.embed([corpus.lexicon.wording(concept, random) for concept in concepts])
        glance = head.glance(scene, text[None, :, PROMPTED]) if isinstance(head, ShippedHead) else None
        log_odds, adapted = (glance.log_odds, glance.pooled + glance.change) if glance else (None, None)
        rarity = np.array([corpus.counts[concept] for concept in concepts]) ** -0.3

        rough, asked, fine = [], [], []
        with torch.no_grad(), full_precision(text.device):
            for index, example in enumerate(examples):
                table = relations(example.item, concepts, corpus.lexicon).to(text.device)
                prior = None if log_odds is None else log_odds[index]
                coarse = targets(table, F.avg_pool2d(example.masks, cell))
                weight = coarse.weight(0.0 if prior is None else (prior > LIKED).float())
                rough.append((coarse.truth, weight))
                named = {region.name for region in example.item.regions}
                odds = rarity * [1.0 if concept in named else 0.35 for concept in concepts]
                picks = self._pick(coarse.truth, weight, None if adapted is None else adapted[index], odds, random)
                wanted = targets(table[:, picks], example.masks)
                asked.append(text[picks])
                fine.append(
                    (wanted.truth, pixel_weight(wanted, None if prior is None else prior[picks], scene.rows, cell))
                )

        familiar: tuple[Tensor, ...] = ()
        if head.config.familiarity:
            draws = random.random((2, len(examples), recipe.queries, 1))
            level = np.where(draws[0] < recipe.forget_share, (2 * draws[1] - 1).clip(0), 1)
            familiar = (torch.tensor(level, dtype=torch.float32, device=text.device),)
        logits = head(scene, torch.stack(asked), *familiar).flatten(2)
        truth, weight = (torch.stack(parts) for parts in zip(*fine, strict=True))
        losses = {"bce": recipe.bce_weight * F.binary_cross_entropy_with_logits(logits, truth, weight)}
        if recipe.dice_weight:
            losses["dice"] = recipe.dice_weight * dice(logits, truth, weight, smoothing=cell**2 / 2).mean()
        if head.config.adapter_width and glance and recipe.vocabulary_weight:
            truth, weight = (torch.stack(parts) for parts in zip(*rough, strict=True))
            for name, answer in (("pooled", glance.pooled), ("adapted", glance.pooled + glance.change)):
                wrong = 0.1 * len(concepts) * F.binary_cross_entropy_with_logits(answer, truth, weight)
                losses[name] = recipe.vocabulary_weight * (wrong + present_dice(answer, truth, weight, LEAST_AREA))
                losses[f"{name}_ranking"] = recipe.ranking_weight * ranking(answer, truth, weight)
        return losses

    def _concepts(self, examples: Sequence[Example], random: np.random.Generator) -> list[str]:
        known, lexicon = self.corpus.concepts, self.corpus.lexicon
        names = {region.name for example in examples for region in example.item.regions if region.name}
        others = [known[index] for index in random.choice(len(known), min(OTHER_WORDS, len(known)), replace=False)]
        return sorted({word for name in names for word in lexicon.answers_to(name)}.union(others))

    def _pick(
        self, truth: Tensor, weight: Tensor, belief: Tensor | None, odds: np.ndarray, random: np.random.Generator
    ) -> list[int]:
        """Present words, rare ones first; and absent ones, half of them those that the model is most wrong about."""
        area = truth.sum(1).cpu().numpy()
        present, absent = np.flatnonzero(area > LEAST_AREA), np.flatnonzero(area == 0)
        present = present[np.argsort(random.exponential(size=len(present)) / odds[present])].tolist()
        anyhow = absent[np.argsort(random.exponential(size=len(absent)) * odds[absent])].tolist()
        hardest = anyhow
        if belief is not None:
            mistaken = (belief.sigmoid() * weight).sum(1).cpu().numpy()[absent] + 1e-3
            hardest = absent[np.argsort(random.exponential(size=len(absent)) / mistaken)].tolist()
        picks: list[int] = []
        for _ in range(self.recipe.queries):
            negatives = hardest if random.random() < 0.5 else anyhow
            pool = (negatives or present) if random.random() < self.recipe.negative_share else (present or negatives)
            # In turn, so that a word comes twice only when the others are used up.
            pool = pool or [0]
            picks.append(pool[0])
            pool.append(pool.pop(0))
        return picks
