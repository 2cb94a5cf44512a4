"""A frame's outlines with their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sense_ros.datasets import VOID
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.outlines import Kind, Outline


@dataclass(frozen=True)
class Region:
    row: int  # among the frame's outlines
    name: str  # empty for none
    host: "Region | None" = None  # what it lies on; regions without one tile the frame
    void: bool = False


@dataclass(frozen=True)
class Annotation:
    regions: list[Region]
    # The words whose every instance is labelled; None for a phrase set, where any other phrase counts as absent.
    complete: frozenset[str] | None
    surfaces_named: bool

    @property
    def names(self) -> set[str]:
        return {region.name for region in self.regions} - {""}


def name_regions(
    outlines: Sequence[Outline],
    names: Mapping[int, str],
    model_names: Mapping[int, str],
    lexicon: Lexicon,
    held_out: frozenset[str],
) -> list[Region]:
    """`names` are by label and `model_names` by row. A region that answers to a held-out word loses its name."""
    tiles: dict[int, Region] = {}
    regions = []
    for row, outline in enumerate(outlines):
        name = model_names.get(row) or lexicon.concept(outline.phrase)
        if outline.kind == Kind.SEGMENT or (outline.kind == Kind.THING and outline.colour and not name):
            name = names.get(outline.label, name)
        if lexicon.answers_to(name) & held_out:
            name = ""
        if outline.colour and name in lexicon.coloured:
            name = f"{outline.colour} {name}"
        if outline.kind == Kind.SEGMENT:
            tiles[outline.label] = Region(row, name, void=outline.label == VOID)
            regions.append(tiles[outline.label])
        elif name not in ("", tiles[outline.label].name, lexicon.colourless(tiles[outline.label].name)):
            regions.append(Region(row, name, tiles[outline.label]))
    return regions
