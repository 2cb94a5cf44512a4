"""DeVLMatch's loss of one batch: the base's, plus α × SPMatch's and β × CSMatch's."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.devlmatch.matching import matching_loss
from sense_ros.models.devlmatch.zegclip import Patches, ZegClip
from sense_ros.models.devlmatch.zegformer import Segments, ZegFormer
from sense_ros.models.text import PROMPTED
from sense_ros.training.corpus import Corpus
from sense_ros.training.devlmatch.bases import Subgraphs, Truth, patch_subgraphs, zegclip_losses, zegformer_losses
from sense_ros.training.devlmatch.language import Language
from sense_ros.training.examples import Example, see
from sense_ros.training.targets import relations, targets


class DevlObjective(nn.Module):
    def __init__(self, head: ZegClip | ZegFormer, corpus: Corpus) -> None:
        super().__init__()
        self.head, self.corpus, self.matching = head, corpus, corpus.recipe.matching
        self.classes = sorted({region.name for items in corpus.training for item in items for region in item.regions})
        self.classes = [name for name in self.classes if name]
        self.rows, self.graphs = {}, {}
        if self.matching.alpha or self.matching.beta:
            language = Language(corpus.recipe, self.classes, corpus.lexicon)
            self.rows = {name: row for row, name in enumerate(language.classes)}
            self.graphs = {kind: language.graph(kind, corpus.model.text) for kind in language.words}

    def forward(self, examples: Sequence[Example], random: np.random.Generator) -> dict[str, Tensor]:
        head, scene, count = self.head, see(self.head, examples), self.matching.k - 1
        present = {region.name for example in examples for region in example.item.regions} - {""}
        words = sorted(self.classes, key=lambda name: name not in present)
        text = self.corpus.embed([self.corpus.lexicon.wording(word, random) for word in words])[:, PROMPTED]
        fine = self._truth(examples, words[: max(1, len(present))], 1)
        if isinstance(head, ZegClip):
            assert isinstance(scene, Patches)
            coarse = self._truth(examples, words, head.config.cell)
            losses = zegclip_losses(head, scene, text, coarse, fine)
            if not self.graphs:
                return losses
            pieces = [example.pieces for example in examples]
            found = patch_subgraphs(head.embeddings(scene), coarse.masks[:, : len(present) + 1], pieces, count, random)
        else:
            assert isinstance(scene, Segments)
            known = torch.stack(
                [1 - example.masks[[region.void for region in example.item.regions]].sum(0) for example in examples]
            )
            losses, found = zegformer_losses(head, scene, text, fine, known, count)
        with full_precision(text.device):
            return losses | self._matching_losses(found, words)

    @torch.no_grad()
    def _truth(self, examples: Sequence[Example], words: list[str], shrink: int) -> Truth:
        found = []
        with full_precision(self.corpus.device):
            for example in examples:
                masks = F.avg_pool2d(example.masks, shrink)
                wanted = targets(relations(example.item, words, self.corpus.lexicon).to(masks.device), masks)
                # No doubtful pixel counts, so void ones, the unseen classes among them, teach nothing.
                found.append(torch.stack([wanted.truth, wanted.weight(1.0)]).unflatten(2, masks.shape[1:]))
        return Truth(*torch.stack(found, 1))

    def _matching_losses(self, found: Subgraphs, words: list[str]) -> dict[str, Tensor]:
        matching, nodes = self.matching, self.head.nodes
        kept = [index for index, word in enumerate(found.words) if words[word] in self.rows]
        if not kept or not found.local.shape[1]:
            return {}
        classes = torch.tensor([self.rows[words[found.words[index]]] for index in kept], device=found.whole.device)
        modules = {
            "spmatch": (matching.alpha, nodes.spatial(found.local[kept].float()), matching.spatial_with),
            "csmatch": (matching.beta, nodes.of_channels(found.whole[kept].float()), matching.channel_with),
        }
        return {
            name: weight * matching_loss(visual, classes, self.graphs[kind], matching.sinkhorn)
            for name, (weight, visual, kind) in modules.items()
            if weight
        }
