"""A recipe's data sets, opened and checked before anything slow starts."""

from dataclasses import replace

from sense_ros.datasets import Dataset, format_of, open_dataset
from sense_ros.errors import SenseError
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.recipe import Recipe, Source
from sense_ros.training.views import digest


def open_sources(recipe: Recipe, lexicon: Lexicon) -> list[Dataset]:
    """Their classes are named by the lexicon's concepts, and the unseen ones are gone."""
    datasets = [_open(source, lexicon) for source in recipe.data]
    if not recipe.unseen:
        return datasets
    if not all(dataset.names for dataset in datasets):
        raise SenseError("unseen needs sets of classes; a phrase may name an unseen class in any number of ways")
    for word in recipe.unseen:
        # A misspelt name would let its class into training.
        if not any(lexicon.is_among(name, [word]) for dataset in datasets for name in dataset.names.values()):
            raise SenseError(f"unseen: no data set has the class {word!r}")
    return [
        _without(
            dataset, sorted(label for label, name in dataset.names.items() if lexicon.is_among(name, recipe.unseen))
        )
        for dataset in datasets
    ]


def _open(source: Source, lexicon: Lexicon) -> Dataset:
    format = format_of(source.format, source.root)
    # Left to themselves, the published formats open the split that is scored.
    split = source.split or (None if format in ("folder", "kitti") else "train")
    dataset = open_dataset(format, source.root, split)
    dataset.check()
    if len({digest(frame.image) for frame in dataset.frames}) < 2:
        raise SenseError(f"{source.root} has one picture; training needs two, to validate on one")
    if source.model_labelled and not (dataset.names and lexicon.concepts):
        raise SenseError(f"model labels for {source.root} need label images and the lexicon")
    rename = {old.lower(): new for old, new in source.rename.items()}
    own = {name.lower() for name in dataset.names.values()}
    if unknown := {*rename, *map(str.lower, source.propose_with)} - own:
        raise SenseError(f"{source.root} has no class {min(unknown)!r}")
    names = {label: lexicon.concept(rename.get(name.lower(), name)) for label, name in dataset.names.items()}
    return replace(dataset, names=names)


def _without(dataset: Dataset, labels: list[int]) -> Dataset:
    frames = [replace(frame, void_ids=(*frame.void_ids, *labels)) for frame in dataset.frames]
    return Dataset({label: name for label, name in dataset.names.items() if label not in labels}, frames)
