"""Scoring a replay against label images, from a folder or from a topic."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sense_ros.arrays import Ids
from sense_ros.camera.assembler import Shot
from sense_ros.camera.image_files import read_ids
from sense_ros.camera.images import decode_image
from sense_ros.camera.pairing import LEFT, RIGHT, Pairer, stamp_of
from sense_ros.datasets.folder import read_classes
from sense_ros.datasets.listing import images_by_stem
from sense_ros.errors import SenseError
from sense_ros.evaluation.metrics import ClassScores
from sense_ros.queries import Vocabulary


@dataclass(frozen=True)
class Truth:
    files: dict[int, Path]  # by a frame's stamp in nanoseconds or its index; empty where a topic brings the truth
    names: dict[int, str] | None  # None where the ids are those of the queries

    @classmethod
    def of(cls, folder: Path | None, classes: Path | None) -> "Truth":
        files = {}
        if folder:
            classes = classes or next(filter(Path.is_file, [folder / "classes.txt"]), None)
            images = images_by_stem(folder / "labels" if (folder / "labels").is_dir() else folder)
            files = {int(stem): path for stem, path in images.items() if stem.isdecimal()}
            if not files or len(files) < len(images):
                raise SenseError(
                    f"name each label image in {folder} by its frame's index from 0 or its stamp in nanoseconds, "
                    "as in 000012.png"
                )
        return cls(files, read_classes(classes) if classes else None)


class _Labelled(NamedTuple):
    header: Any  # for the pairer
    label: Ids
    vocabulary: Vocabulary


class Scorer:
    def __init__(self, truth: Truth, tolerance: float) -> None:
        self._truth = truth
        self._pairer = Pairer(tolerance)  # a topic's truth may be recorded before or after its frame
        self.scores = ClassScores(closed=False)
        self.frames = 0

    def add_result(self, shot: Shot, label: Ids, vocabulary: Vocabulary) -> None:
        labelled = _Labelled(shot.header, label, vocabulary)
        if not self._truth.files:
            self._add(LEFT, labelled)
        elif path := self._truth.files.get(stamp_of(shot)) or self._truth.files.get(shot.index):
            self._score(labelled, read_ids(path))

    def add_message(self, message: Any) -> None:
        if message.encoding.lower() not in ("mono8", "8uc1"):
            raise SenseError(f"the truth topic must hold ids in mono8, not {message.encoding!r:.40}")
        self._add(RIGHT, message)

    def _add(self, side: int, item: Any) -> None:
        if pair := self._pairer.add(side, item):
            self._score(pair[LEFT], decode_image(pair[RIGHT])[..., 0])

    def _score(self, labelled: _Labelled, truth: Ids) -> None:
        if truth.shape != labelled.label.shape:
            sizes = (*truth.shape[::-1], *labelled.label.shape[::-1])
            raise SenseError("the truth is {}x{}, but its frame is {}x{}".format(*sizes))
        self.scores.add(labelled.label, labelled.vocabulary, truth, self._truth.names)
        self.frames += 1
