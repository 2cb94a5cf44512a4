"""Scores on frames that training never sees, one word at a time at a threshold of one half."""

from collections import defaultdict

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.models.devices import mixed_precision
from sense_ros.models.shared.head import Head
from sense_ros.models.text import PROMPTED
from sense_ros.training.corpus import Corpus
from sense_ros.training.examples import see, whole_example
from sense_ros.training.objective import pixel_weight
from sense_ros.training.targets import relations, targets

MOST_VIEWS = 400
MOST_WORDS = 12
PICTURES = 6
# An absent word is a false alarm if it gets this share of the frame.
ALARM = 0.01


@torch.no_grad()
def validate(head: Head, corpus: Corpus) -> tuple[dict[str, float], dict[str, Tensor]]:
    """Figures in %, and pictures (truth in green, the answer in magenta) by word."""
    random, cell = np.random.default_rng(0), head.config.cell
    figures: dict[str, list[float]] = defaultdict(list)
    pictures: dict[str, Tensor] = {}
    for index in random.permutation(len(corpus.validation))[:MOST_VIEWS]:
        item = corpus.validation[index]
        present = sorted({region.name for region in item.regions if region.name})
        possible = {word for name in present for word in corpus.lexicon.may_answer_to(name)}
        pools = (sorted(item.complete or corpus.concepts), sorted(corpus.held_out & (item.complete or set())))
        absent = [
            str(random.choice(pool)) for words in pools if (pool := [word for word in words if word not in possible])
        ]
        if not (words := [*random.permutation(present)[:MOST_WORDS].tolist(), *absent]):
            continue
        example, text = whole_example(corpus, item), corpus.embed(words)[None]
        with mixed_precision(corpus.device, corpus.dtype):
            scene = see(head, [example])
            found = head(scene, text)[0] > 0
            log_odds = head.prior(scene.evidence, text[:, :, PROMPTED])[0][0] if head.prior else None
        wanted = targets(relations(item, words, corpus.lexicon).to(corpus.device), example.masks)
        counted, truth = pixel_weight(wanted, log_odds, scene.rows, cell) > 0.3, wanted.truth > 0.5
        for word, answer, right, known in zip(words, found, truth, counted, strict=True):
            held_out = "held_out_" if corpus.lexicon.answers_to(word) & corpus.held_out else ""
            if word in absent:
                figures[f"{held_out}false_alarms"].append(float(answer.float().mean() > ALARM))
                continue
            by_people = item.complete is None or bool(corpus.lexicon.answers_to(word) & item.complete)
            union = (answer.flatten() & known | right).sum().clamp(min=1)
            figures[f"{held_out}{'' if by_people else 'model_labelled_'}iou"].append(
                float((answer.flatten() & right).sum() / union)
            )
            if len(pictures) < PICTURES and word == words[0]:
                layers = torch.stack([answer, right.view_as(answer), answer])[None].float()
                pictures[word] = (example.pixels + F.interpolate(layers, example.pixels.shape[2:]))[0].cpu() / 2
    scores = {name: 100 * float(np.mean(values)) for name, values in sorted(figures.items())}
    ious = [value for name, value in scores.items() if name.endswith("iou")]
    alarms = [value for name, value in scores.items() if name.endswith("alarms")]
    return {"score": float(np.mean(ious or [0]) - np.mean(alarms or [0]) / 4), **scores}, pictures
