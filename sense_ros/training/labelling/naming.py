"""The quick half of model labelling: a name for each outline that the backbone is sure enough of."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from sense_ros.models.checkpoint import read_tensors
from sense_ros.training.labelling.describing import Subject
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.outlines import Kind, Outline

SHARPNESS = 100.0
# The backbone likes some words whatever it is shown. This share of a word's mean score is taken off.
BIAS_REMOVED = 0.35
LEAST_BELIEF = {Kind.SEGMENT: 0.5, Kind.THING: 0.5, Kind.PROPOSAL: 0.45}
FOLDS = 3
ROUNDS = 2


class Namer:
    """Names all outlines of a data set at once, since what is usual among them is part of the evidence."""

    def __init__(
        self, described: Sequence[tuple[Subject, Path]], lexicon: Lexicon, embed: Callable[[Sequence[str]], Tensor]
    ) -> None:
        subjects = [subject for subject, _ in described]
        self.subjects, self.lexicon, self.embed = subjects, lexicon, embed
        self.outlines = [subject.outlines[row] for subject in subjects for row in subject.rows]
        self.frames = torch.tensor([index for index, subject in enumerate(subjects) for _ in subject.rows])
        self.names = [""] * len(self.outlines)
        stored = [read_tensors(path)[0] for subject, path in described if subject.rows]
        self.columns = {name: torch.cat([tensors[name] for tensors in stored]) for name in (stored or [{}])[0]}

    def name(self, segments: bool, other_things: Sequence[str]) -> list[dict[int, str]]:
        """For each subject, names by its outlines' rows; empty where there is none."""
        if self.names:
            if segments:
                self._name_segments(self._of_kind(Kind.SEGMENT))
            self._name_by_host(other_things)
        names = iter(self.names)
        return [{row: next(names) for row in subject.rows} for subject in self.subjects]

    def _of_kind(self, kind: Kind) -> list[int]:
        return [row for row, outline in enumerate(self.outlines) if outline.kind == kind]

    def _scores(self, rows: list[int], words: Sequence[str]) -> Tensor:
        scores = SHARPNESS * self.columns["embeddings"][rows].float() @ self.embed(words).T
        # A handful of regions says nothing of what is usual.
        return scores - BIAS_REMOVED * scores.sum(0) / (len(rows) + 20)

    def _name_segments(self, rows: list[int]) -> None:
        """The backbone's guesses, mended by a classifier that learns from them how each surface looks and lies."""
        if not rows:
            return
        words, frames = self.lexicon.surfaces, self.frames[rows]
        guesses = self._scores(rows, words).log_softmax(1)
        looks = self.columns["looks"][rows].float()
        looks = (looks - looks.mean(0)) / (looks.std(0, correction=0) + 1e-3)
        looks[:, -9:] *= 4
        belief = _one_each(guesses, frames)
        for _ in range(ROUNDS):
            learnt = torch.empty_like(guesses)
            for fold in range(FOLDS):
                own = frames % FOLDS == fold
                learnt[own] = _classify(looks[~own], belief[~own], looks[own])
            belief = _one_each(0.6 * guesses + learnt, frames)
        for row, odds in zip(rows, belief, strict=True):
            self.names[row] = self._surest(odds, words, LEAST_BELIEF[Kind.SEGMENT])

    def _name_by_host(self, other_things: Sequence[str]) -> None:
        lexicon, frames, hosts = self.lexicon, self.frames.tolist(), [outline.label for outline in self.outlines]
        segments = {(frames[row], hosts[row]): self.names[row] for row in self._of_kind(Kind.SEGMENT)}
        host_names = [
            self.subjects[frame].names.get(host) or segments.get((frame, host), "")
            for frame, host in zip(frames, hosts, strict=True)
        ]
        labelled = set(self.subjects[0].names.values())
        anything = list(dict.fromkeys([*lexicon.objects, *lexicon.surfaces, *other_things]))
        groups: dict[tuple[Kind, tuple[str, ...]], list[int]] = {}
        for kind in (Kind.THING, Kind.PROPOSAL):
            for row in self._of_kind(kind):
                host = host_names[row]
                if kind == Kind.THING:
                    words = lexicon.sorted_into[host]
                elif host and not lexicon.is_surface(host):
                    words = [*sorted(lexicon.parts(host)), host]
                else:
                    words = lexicon.slender if _is_slender(self.outlines[row]) else anything
                groups.setdefault((kind, tuple(words)), []).append(row)
        for (kind, options), rows in groups.items():
            for row, odds in zip(rows, self._scores(rows, options).softmax(1), strict=True):
                name, host = self._surest(odds, options, LEAST_BELIEF[kind]), host_names[row]
                narrows = name != host and name in lexicon.covers(host)
                # People marked every instance of their classes, and a fragment of a surface is no new thing.
                known = bool(lexicon.answers_to(name) & labelled) or name in lexicon.may_answer_to(host)
                fragment = lexicon.is_surface(name) and bool(host)
                if narrows or name in lexicon.parts(host) or not (known or fragment):
                    self.names[row] = name

    def _surest(self, odds: Tensor, words: Sequence[str], least: float) -> str:
        """The likeliest word, or else the narrowest word above it whose kinds are likely enough together."""
        lineage = self.lexicon.answers_to(words[int(odds.argmax())])
        shares = dict(zip(words, odds.tolist(), strict=True))
        for name in sorted(lineage, key=lambda name: (len(self.lexicon.covers(name)), name)):
            if sum(shares.get(kind, 0) for kind in self.lexicon.covers(name)) >= least:
                return name
        return ""


def _is_slender(outline: Outline) -> bool:
    top, left, bottom, right = outline.box
    return bottom - top > 5 * (right - left)


def _one_each(scores: Tensor, frames: Tensor) -> Tensor:
    """Probabilities, tilted by the fact that a panoptic frame has one segment for each surface."""
    scores = scores.clone()
    for own in torch.arange(len(frames)).split(frames.unique_consecutive(return_counts=True)[1].tolist()):
        rows, columns = linear_sum_assignment(scores[own].log_softmax(1).numpy(), maximize=True)
        scores[own[rows], torch.from_numpy(columns)] += 1.5
    return scores.softmax(1)


@torch.enable_grad()
def _classify(looks: Tensor, belief: Tensor, unseen: Tensor) -> Tensor:
    """Log-probabilities of `unseen`, by a linear classifier that is too constrained to learn the mistakes."""
    weight = torch.zeros(looks.shape[1], belief.shape[1], requires_grad=True)
    if len(looks):
        optimiser = torch.optim.LBFGS([weight], max_iter=25, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            value = F.cross_entropy(looks @ weight, belief) + 0.03 * weight.square().sum()
            value.backward()
            return value

        optimiser.step(loss)
    return (unseen @ weight).detach().log_softmax(1)
