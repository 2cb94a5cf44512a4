"""PhraseCut (Wu et al. 2020), and PhraseStereo, which adds a right view to each of its images."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from sense_ros.arrays import Floats, Mask
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.listing import finder, optional_finder
from sense_ros.errors import SenseError
from sense_ros.files import read_text


class Task(BaseModel):
    image_id: int | str
    phrase: str = Field(pattern=r"\S")
    instances: list[list[list[tuple[FiniteFloat, FiniteFloat]]]] = Field(alias="Polygons")


def open_phrasecut(root: Path, split: str | None) -> Dataset:
    path = root / f"refer_{split or 'val'}.json"
    outlines: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    for task in _read_tasks(path):
        outlines[str(task.image_id)][" ".join(task.phrase.split())] += [
            np.array(polygon, np.float32) for instance in task.instances for polygon in instance if len(polygon) > 1
        ]
    image = finder(root / "images")
    frames = [
        SampleFiles(
            stem, image(stem), phrases={p: partial(_draw, drawn) for p, drawn in phrases.items()}, phrase_file=path
        )
        for stem, phrases in outlines.items()
    ]
    return Dataset({}, frames)


def open_phrasestereo(root: Path, split: str | None) -> Dataset:
    right, disparity = finder(root / "right"), optional_finder(root / "disparity")
    frames = open_phrasecut(root, split).frames
    return Dataset({}, [replace(frame, right=right(frame.name), disparity=disparity(frame.name)) for frame in frames])


def _read_tasks(path: Path) -> list[Task]:
    try:
        return TypeAdapter(list[Task]).validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part!r}]" for part in first["loc"])
        raise SenseError(f"{path}{place} is not as PhraseCut writes it: {first['msg']}") from None


def _draw(polygons: list[Floats], width: int, height: int) -> Mask:
    mask = Image.new("1", (width, height))
    for polygon in polygons:
        ImageDraw.Draw(mask).polygon(polygon.astype(int).ravel().tolist(), fill=1, outline=1)
    return np.array(mask.convert("L")) > 0
