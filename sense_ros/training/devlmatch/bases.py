"""Each base's own losses, and the embeddings that it offers as nodes of the visual graphs."""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from sense_ros.models.devlmatch.zegclip import Patches, ZegClip
from sense_ros.models.devlmatch.zegformer import Segments, ZegFormer
from sense_ros.training.labelling.describing import pooled
from sense_ros.training.losses import focal, present_dice

FOCAL_WEIGHT = 20.0
NO_OBJECT_WEIGHT = 0.1


class Truth(NamedTuple):
    """B × words × h × w each, at the head's stride or on the token grid."""

    masks: Tensor
    weight: Tensor


class Subgraphs(NamedTuple):
    """G objects: each one's word, its own embedding (G×D), and those of its local regions (G×K×D)."""

    words: list[int]
    whole: Tensor
    local: Tensor


def zegclip_losses(head: ZegClip, scene: Patches, text: Tensor, coarse: Truth, fine: Truth) -> dict[str, Tensor]:
    """`coarse` holds all of `text`, and `fine` its first words."""
    under, own = head.token_logits(scene, text[None])
    # The prior is also judged alone, so that any residual_scale gives a sound answer.
    answers = {"": under + own, "prior_": under} if head.prior else {"": own}
    losses = {}
    for name, logits in answers.items():
        masks, weight = (part.flatten(2) for part in coarse)
        losses[f"{name}focal"] = focal(logits, masks, weight).sum(1).mean()
        losses[f"{name}dice"] = present_dice(logits, masks, weight, 0.5)
    if head.detail:
        logits = head.spread(scene, answers[""][:, : fine.masks.shape[1]]).flatten(2)
        masks, weight = (part.flatten(2) for part in fine)
        losses["detail"] = present_dice(logits, masks, weight, head.config.cell**2 / 2)
    return losses


def patch_subgraphs(
    embeddings: Tensor, masks: Tensor, pieces: Tensor, count: int, random: np.random.Generator
) -> Subgraphs:
    """A class's mean token, and `count` of its SAM masks' means or else of its tokens, from the whole batch."""
    grid, flat = (masks.shape[2], masks.shape[3]), embeddings.flatten(0, 1)
    inside = (masks.transpose(0, 1).flatten(1) > 0.5).cpu().numpy()
    parts: dict[int, list[Tensor]] = {}
    for own, classes, tokens in zip(pieces, masks, embeddings, strict=True):
        if own.any():
            small, classes = F.adaptive_avg_pool2d(own, grid).flatten(1), classes.flatten(1)
            shared = small @ classes.T
            overlap, words = (shared / (small.sum(1, keepdim=True) + classes.sum(1) - shared + 1e-6)).max(1)
            for word, part in zip(words[overlap > 0].tolist(), pooled(own, tokens, grid)[overlap > 0], strict=True):
                parts.setdefault(word, []).append(part)
    present = np.flatnonzero(inside.sum(1) >= count).tolist()
    shares = torch.tensor(inside[present] / inside[present].sum(1, keepdims=True)).to(flat)
    picks = np.array([random.choice(np.flatnonzero(inside[word]), count, replace=False) for word in present], int)
    local = flat[torch.tensor(picks).view(len(present), count)]
    for row, word in enumerate(present):
        for column, index in enumerate(random.permutation(len(parts.get(word, ())))[:count]):
            local[row, column] = parts[word][index]
    return Subgraphs(present, shares @ flat, local)


def zegformer_losses(
    head: ZegFormer, scene: Segments, text: Tensor, fine: Truth, known: Tensor, count: int
) -> tuple[dict[str, Tensor], Subgraphs]:
    """`known` is B×h×w, 0 on void. A segment that lies on void is not taught to be "no object"."""
    scores, logits, known = head.class_scores(scene, text).log_softmax(-1), scene.masks.flatten(2), known.flatten(1)
    masks, matches = fine.masks.flatten(2), []
    for image in range(len(logits)):
        words = (masks[image].amax(1) > 0.5).nonzero()[:, 0]
        cost = _mask_cost(logits[image].detach(), masks[image, words], known[image]) - scores[image][:, words].exp()
        segments, columns = linear_sum_assignment(cost.detach().cpu().numpy())
        matches += [(image, segment, int(words[column])) for segment, column in zip(segments, columns, strict=True)]
    images, segments, words = torch.tensor(matches, dtype=torch.long, device=text.device).view(-1, 3).T
    wanted = torch.full(scores.shape[:2], len(text), device=text.device)
    wanted[images, segments] = words
    covered = logits.detach().sigmoid()
    weight = NO_OBJECT_WEIGHT * (covered @ known[..., None])[..., 0] / (covered.sum(2) + 1e-6)
    weight[images, segments] = 1
    judged = (logits[images, segments], masks[images, words], known[images])
    losses = {
        "match": -(scores.gather(2, wanted[..., None])[..., 0] * weight).sum() / weight.sum().clamp(min=1),
        "focal": FOCAL_WEIGHT * focal(*judged).sum() / max(1, len(matches)),
        "dice": present_dice(*judged, 0.5),
    }
    whole, unmatched = scene.embeddings[images, segments], scene.embeddings[wanted == len(text)]
    nearest = (whole @ unmatched.T).topk(min(count, len(unmatched))).indices
    return losses, Subgraphs(words.tolist(), whole, unmatched[nearest])


def _mask_cost(logits: Tensor, masks: Tensor, known: Tensor) -> Tensor:
    """Segments × masks: the focal and dice losses of every pairing."""
    found, masks = logits.sigmoid(), masks * known
    missed, wrong = (1 - found) ** 2 * F.softplus(-logits), found**2 * F.softplus(logits)
    overlap = (2 * found @ masks.T + 1) / ((found @ known)[:, None] + masks.sum(1) + 1)
    return FOCAL_WEIGHT * (missed @ masks.T + wrong @ (known - masks).T) / len(known) - overlap
