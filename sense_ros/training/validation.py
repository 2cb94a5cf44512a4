"""Scores on frames that training never sees, one word at a time at a threshold of one half."""

from collections import defaultdict

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.models.devices import mixed_precision
from sense_ros.models.sense.head import SenseHead
from sense_ros.models.shared.head import Head
from sense_ros.models.text import PROMPTED
from sense_ros.training.batches import Batch
from sense_ros.training.corpus import Corpus
from sense_ros.training.examples import whole_example
from sense_ros.training.objective import pixel_weight
from sense_ros.training.targets import targets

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
        example = whole_example(corpus, corpus.validation[index])
        item, present = example.annotation, sorted(example.annotation.names)
        possible = {word for name in present for word in corpus.lexicon.may_answer_to(name)}
        pools = (sorted(item.complete or corpus.concepts), sorted(corpus.held_out & (item.complete or set())))
        absent = [
            str(random.choice(pool)) for words in pools if (pool := [word for word in words if word not in possible])
        ]
        if not (words := [*random.permutation(present)[:MOST_WORDS].tolist(), *absent]):
            continue
        batch, text = Batch.of(corpus, [example], words, words).to(corpus.device), corpus.embed(words)[None]
        with mixed_precision(corpus.device, corpus.dtype):
            scene = batch.see(head, corpus)
            found = head(scene, text)[0] > 0
            glance = head.glance(scene, text[:, :, PROMPTED]) if isinstance(head, SenseHead) else None
        wanted, pixels = targets(batch.tensors["relations"], batch.masks), batch.tensors["pixels"] / 255
        counted = pixel_weight(wanted, glance.log_odds if glance else None, scene.rows, cell)[0] > 0.3
        truth = wanted.truth[0] > 0.5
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
                pictures[word] = (pixels + F.interpolate(layers, pixels.shape[2:]))[0].cpu() / 2
    scores = {name: 100 * float(np.mean(values)) for name, values in sorted(figures.items())}
    ious = [value for name, value in scores.items() if name.endswith("iou")]
    alarms = [value for name, value in scores.items() if name.endswith("alarms")]
    return {"score": float(np.mean(ious or [0]) - np.mean(alarms or [0]) / 4), **scores}, pictures
