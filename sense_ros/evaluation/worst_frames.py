"""One picture of the lowest-scoring frames, the truth beside the result."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from sense_ros.arrays import Ids
from sense_ros.files import atomic_path
from sense_ros.inference.overlay import draw_overlay
from sense_ros.inference.result import Result
from sense_ros.queries import Vocabulary

ROW_SIZE = 1600, 600
CAPTION_HEIGHT = 32


class WorstFrames:
    def __init__(self, count: int) -> None:
        self._count = count
        self.rows: list[tuple[float, str, Image.Image]] = []  # score, name, picture; the worst first

    def offer(self, score: float | None, name: str, result: Result, truth: Ids, names: Vocabulary) -> None:
        if score is None or sum(kept <= score for kept, _, _ in self.rows) >= self._count:
            return
        both = np.hstack([draw_overlay(result.image, label, names) for label in (truth, result.label)])
        row = score, name, ImageOps.contain(Image.fromarray(both), ROW_SIZE)
        self.rows = sorted([*self.rows, row], key=lambda row: row[0])[: self._count]

    def save(self, path: Path) -> None:
        sheet = Image.new("RGB", (ROW_SIZE[0], sum(CAPTION_HEIGHT + row.height for _, _, row in self.rows)), "white")
        top, font = 0, ImageFont.load_default(18)
        for score, name, row in self.rows:
            caption = f"{name}   IoU {score:.1f}   (truth left, result right)"
            ImageDraw.Draw(sheet).text((6, top + 7), caption, "black", font)
            sheet.paste(row, (0, top + CAPTION_HEIGHT))
            top += CAPTION_HEIGHT + row.height
        with atomic_path(path) as partial:
            sheet.save(partial)
