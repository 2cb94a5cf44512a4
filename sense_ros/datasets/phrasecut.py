"""PhraseCut (Wu et al. 2020), and PhraseStereo, which adds a right view to each of its images."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pydantic import BaseModel, Field, FiniteFloat

from sense_ros.arrays import Floats, Mask
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import read_json
from sense_ros.datasets.listing import finder, optional_finder


class Task(BaseModel):
    image_id: int | str
    phrase: str = Field(pattern=r"\S")
    instances: list[list[list[tuple[FiniteFloat, FiniteFloat]]]] = Field(alias="Polygons")


def open_phrasecut(root: Path, split: str | None) -> Dataset:
    path = root / f"refer_{split or 'val'}.json"
    by_image: dict[str, list[dict[str, list[Floats]]]] = defaultdict(list)
    for task in read_json(path, list[Task], "PhraseCut"):
        # Each task is scored by itself, so one that repeats a phrase goes into a further frame of the same image.
        phrase, rounds = " ".join(task.phrase.split()), by_image[str(task.image_id)]
        if all(phrase in one for one in rounds):
            rounds.append({})
        next(one for one in rounds if phrase not in one)[phrase] = [
            np.array(polygon, np.float32) for instance in task.instances for polygon in instance if len(polygon) > 1
        ]
    image = finder(root / "images")
    frames = [
        SampleFiles(
            f"{stem} ({number})" if number > 1 else stem,
            image(stem),
            phrases={phrase: partial(_draw, drawn) for phrase, drawn in phrases.items()},
            phrase_file=path,
        )
        for stem, rounds in by_image.items()
        for number, phrases in enumerate(rounds, 1)
    ]
    return Dataset({}, frames)


def open_phrasestereo(root: Path, split: str | None) -> Dataset:
    right, disparity = finder(root / "right"), optional_finder(root / "disparity")
    frames = open_phrasecut(root, split).frames
    return Dataset(
        {}, [replace(frame, right=right(frame.image.stem), disparity=disparity(frame.image.stem)) for frame in frames]
    )


def _draw(polygons: list[Floats], width: int, height: int) -> Mask:
    mask = Image.new("1", (width, height))
    for polygon in polygons:
        ImageDraw.Draw(mask).polygon(polygon.astype(int).ravel().tolist(), fill=1, outline=1)
    return np.array(mask.convert("L")) > 0
