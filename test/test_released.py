"""What users of a release rely on: its checkpoints, and its accuracy on default settings.

format_1/ holds small heads with seeded weights that release 0.1.1 wrote, and the labels that it gave with each and with
its two shipped heads. Never write these files again.
"""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sense_ros import Segmenter
from sense_ros.camera.sample import sample_pair
from sense_ros.datasets import open_dataset
from sense_ros.evaluation.metrics import ClassScores

FORMAT_1 = Path(__file__).with_name("format_1")
SETTINGS = {
    "engine": "torch", "device": "cpu", "precision": "float32", "resolution": 128, "max_tokens": 0, "window": 128,
    "overlap": 16, "overview": 128, "right_scale": 0.5, "refine": "none", "matcher": "none", "threshold": 0,
}  # fmt: skip


@pytest.mark.parametrize("name", ["paper", "paper_on_prior", "adapted", "zegclip", "sense", "devlmatch"])
def test_a_checkpoint_of_format_1_gives_the_labels_that_it_gave(name):
    model = "devlmatch" if name in ("zegclip", "devlmatch") else "sense"
    weights = "default" if name == model else FORMAT_1 / f"{name}.safetensors"
    segmenter = Segmenter(model=model, weights=weights, **SETTINGS)
    label = segmenter.segment(*sample_pair((186, 126)), "motorcycle, floor, bench, cardboard box, tricycle").label
    assert (label == np.array(Image.open(FORMAT_1 / f"{name}.png"))).mean() > 0.995


def test_the_shipped_head_keeps_its_miou_on_real_streets(public_data):
    dataset, scores = open_dataset("folder", public_data / "dev" / "camvid"), ClassScores(closed=True)
    segmenter = Segmenter(threshold=0, queries=list(dataset.names.values()))
    for sample in (files.load() for files in dataset.frames[::6]):
        scores.add(segmenter.segment(sample.left).label, segmenter.vocabulary, sample.labels, dataset.names)
    assert scores.miou > 48  # 49.4 in int8; the other precisions are within 1
