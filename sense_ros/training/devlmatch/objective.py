"""DeVLMatch's loss of one batch: the base's, plus α × SPMatch's and β × CSMatch's."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sense_ros.models.devices import full_precision
from sense_ros.models.devlmatch.matching import matching_loss
from sense_ros.models.devlmatch.zegclip import Patches, ZegClip
from sense_ros.models.devlmatch.zegformer import Segments, ZegFormer
from sense_ros.models.text import PROMPTED
from sense_ros.training.batches import Batch
from sense_ros.training.corpus import Corpus
from sense_ros.training.devlmatch.bases import Subgraphs, Truth, patch_subgraphs, zegclip_losses, zegformer_losses
from sense_ros.training.devlmatch.language import Language
from sense_ros.training.targets import targets


class DevlObjective(nn.Module):
    def __init__(self, head: ZegClip | ZegFormer, corpus: Corpus) -> None:
        super().__init__()
        self.head, self.corpus, self.matching = head, corpus, corpus.recipe.matching
        self.classes = sorted({name for items in corpus.training for item in items for name in item.annotation.names})
        self.rows, self.graphs = {}, {}
        if self.matching.alpha or self.matching.beta:
            language = Language(corpus.recipe, self.classes, corpus.lexicon)
            self.rows = {name: row for row, name in enumerate(language.classes)}
            self.graphs = {kind: language.graph(kind, corpus.model.text) for kind in language.words}

    def ask(self, names: set[str], random: np.random.Generator) -> list[str]:
        """All classes, the present ones first."""
        return sorted(self.classes, key=lambda name: name not in names)

    def forward(self, batch: Batch, random: np.random.Generator) -> dict[str, Tensor]:
        head, scene, count = self.head, batch.see(self.head, self.corpus), self.matching.k - 1
        text, present = self.corpus.embed(batch.wordings)[:, PROMPTED], len(set().union(*batch.names))
        fine = self._truth(batch, max(1, present), 1)
        if isinstance(head, ZegClip):
            assert isinstance(scene, Patches)
            coarse = self._truth(batch, len(text), head.config.cell)
            losses = zegclip_losses(head, scene, text, coarse, fine)
            if not self.graphs:
                return losses
            found = patch_subgraphs(head.embeddings(scene), coarse.masks[:, : present + 1], batch.pieces, count, random)
        else:
            assert isinstance(scene, Segments)
            known = 1 - (batch.masks * batch.tensors["is_void"][..., None, None]).sum(1)
            losses, found = zegformer_losses(head, scene, text, fine, known, count)
        with full_precision(text.device):
            return losses | self._matching_losses(found, batch.concepts)

    @torch.no_grad()
    def _truth(self, batch: Batch, words: int, shrink: int) -> Truth:
        with full_precision(self.corpus.device):
            masks = F.avg_pool2d(batch.masks, shrink)
            wanted = targets(batch.tensors["relations"][:, :words], masks)
        # No doubtful pixel counts, so void ones, the unseen classes among them, teach nothing.
        return Truth(*(part.unflatten(2, masks.shape[2:]) for part in (wanted.truth, wanted.weight(1.0))))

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
