"""How words relate: which regions answer to a word, and of which nothing can be said."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sense_ros.files import DATA, read_yaml
from sense_ros.training.labelling.colours import COLOURS

LEXICON, TRANSLATIONS = DATA / "lexicon.yaml", DATA / "translations.yaml"
TRANSLATED_SHARE = 0.2


class Lexicon:
    """Its methods take and give concepts: the first word of each line of synonyms."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        self._synonyms = {words[0]: words for words in map(split_words, content.get("synonyms", ()))}
        self._concepts = {word: concept for concept, words in self._synonyms.items() for word in words}
        self.translations = {word: split_words(text) for word, text in content.get("translations", {}).items()}
        self._narrower, self._parts, self.sorted_into = (
            {self.concept(name): self._listed(text) for name, text in content.get(key, {}).items()}
            for key in ("kinds", "parts", "sorted_into")
        )
        self.coloured = self._listed(content.get("coloured", ""))
        for name in self.coloured:
            self._narrower[name] = [*self._narrower.get(name, ()), *(f"{colour} {name}" for colour in COLOURS)]
        self._broader: dict[str, list[str]] = defaultdict(list)
        for broad, kinds in self._narrower.items():
            for kind in kinds:
                self._broader[kind].append(broad)
        self._related: dict[str, set[str]] = defaultdict(set)
        for group in map(self._listed, content.get("related", ())):
            for concept in group:
                self._related[concept].update(group)
        self.surfaces, self.objects, self.slender = (
            self._listed(content.get(key, "")) for key in ("surfaces", "objects", "slender")
        )
        self.concepts = {*self._synonyms, *self._narrower, *self._broader, *self.surfaces, *self.objects}
        self.concepts.update(*self._parts.values())
        things = self._listed(content.get("loose_things", ""))
        surfaces = set(self.surfaces) - set(things)
        above_surfaces_only = _closure(surfaces, self._broader) - _closure(things, self._broader)
        self._surface_words = _closure(surfaces, self._narrower) | above_surfaces_only
        self.answers_to = functools.cache(self._answers_to)
        self.may_answer_to = functools.cache(self._may_answer_to)
        self.parts = functools.cache(self._parts_of)
        self.words_for_parts = functools.cache(lambda concept: _closure(self.parts(concept), self._broader))

    @classmethod
    def shipped(cls, translated: bool = False) -> "Lexicon":
        translations = read_yaml(TRANSLATIONS, all_text=True) if translated else {}
        return cls(read_yaml(LEXICON, all_text=True) | {"translations": translations})

    def concept(self, word: str) -> str:
        word = " ".join(word.lower().split())
        return self._concepts.get(word, word)

    def synonyms(self, concept: str) -> list[str]:
        return self._synonyms.get(concept, [concept])

    def wordings(self, concept: str) -> list[str]:
        return [*self.synonyms(concept), *self.translations.get(concept, ())]

    def wording(self, concept: str, random: np.random.Generator) -> str:
        lot = random.random()
        words = self.translations.get(concept) if lot > 1 - TRANSLATED_SHARE else None
        words = words or ([concept] if lot < 0.3 else self.synonyms(concept))
        return words[random.integers(len(words))]

    def other_colours(self, concept: str) -> list[str]:
        """For "red car", the car in every colour."""
        plain = self.colourless(concept)
        return [f"{colour} {plain}" for colour in COLOURS if plain != concept]

    def colourless(self, concept: str) -> str:
        colour, _, rest = concept.partition(" ")
        return rest if colour in COLOURS and rest in self.coloured else concept

    def is_among(self, word: str, others: Iterable[str]) -> bool:
        """Whether it is one of them, a synonym of one, or a narrower word."""
        return not self.answers_to(self.concept(word)).isdisjoint(map(self.concept, others))

    def is_surface(self, concept: str) -> bool:
        """Whether it is stuff, on which unlabelled things may lie."""
        return concept in self._surface_words

    def covers(self, concept: str) -> frozenset[str]:
        """The concept and all narrower ones."""
        return _closure([concept], self._narrower)

    def _answers_to(self, concept: str) -> frozenset[str]:
        """The concept and all broader ones."""
        return _closure([concept], self._broader)

    def _may_answer_to(self, concept: str) -> frozenset[str]:
        """Words that could be right for a region of this name, without the name saying so."""
        lineage = self.answers_to(concept)
        related = {other for broad in lineage for other in self._related.get(broad, ())} - lineage
        return _closure(_closure([concept, *related], self._narrower), self._broader)

    def _parts_of(self, concept: str) -> frozenset[str]:
        return frozenset(part for whole in self.answers_to(concept) for part in self._parts.get(whole, ()))

    def _listed(self, text: str) -> list[str]:
        return list(dict.fromkeys(map(self.concept, split_words(text))))


def split_words(text: str) -> list[str]:
    return [" ".join(word.split()) for word in text.split(",") if word.strip()]


def _closure(start: Iterable[str], links: Mapping[str, list[str]]) -> frozenset[str]:
    found, pending = set(), list(start)
    while pending:
        if (concept := pending.pop()) not in found:
            found.add(concept)
            pending += links.get(concept, ())
    return frozenset(found)
