import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from ruamel.yaml import YAML

pytest.importorskip("tensorboard", reason="needs the train extra")

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sense_ros import SenseError
from sense_ros.datasets import Sample
from sense_ros.models.checkpoint import read_tensors
from sense_ros.training import trainer
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.outlines import Kind, cache_outlines, read_atoms, read_outlines
from sense_ros.training.recipe import Recipe
from sense_ros.training.regions import Annotation, Region
from sense_ros.training.targets import hide_hosts, relations, targets

CONFIG = Path(__file__).parents[1] / "config"


pytestmark = pytest.mark.usefixtures("own_feature_cache")


@pytest.fixture(scope="module")
def frames(tmp_path_factory, motorcycle):
    """Crops of the real pair, in which the near thing has a name that CLIP cannot know."""
    root = tmp_path_factory.mktemp("my frames")
    left, _, disparity = motorcycle
    depth = np.nan_to_num(1e5 / disparity, nan=0, posinf=0).astype(np.uint16)
    labels = np.ones(disparity.shape, np.uint8)
    labels[170:400, 130:640], labels[440:] = 0, 128
    for index in range(4):
        for folder, picture in (("images", left), ("labels", labels), ("depth", depth)):
            (root / folder).mkdir(exist_ok=True)
            Image.fromarray(picture[10 * index :: 2, 20 * index :: 2]).save(root / folder / f"{index}.png")
    (root / "classes.txt").write_text("0\tzorp\n1\tworkshop\n")
    return root


def recipe_for(frames, output, like="shipped", **changes):
    model = Recipe.read(CONFIG / f"train_{like}.yaml").model.model_dump(mode="json") | {"window": 128}
    fields = {
        "data": [{"root": str(frames), "zoomed_views": 0}],
        "output": str(output),
        "model": model,
        "steps": 8,
        "batch": 2,
        "queries": 2,
        "save_every": 3,
    }
    return {name: value for name, value in (fields | changes).items() if value is not None}


def test_fine_tuning_learns_a_new_word_and_the_node_serves_it(frames, tmp_path, motorcycle):
    fields = recipe_for(frames, tmp_path, model=None, init="sense", steps=40, learning_rate=2e-3)
    best = trainer.train(Recipe.checked(fields))
    events = EventAccumulator(str(tmp_path)).Reload()
    losses = [event.value for event in events.Scalars("loss/total")]
    assert np.mean(losses[-5:]) < 0.6 * np.mean(losses[:5])
    assert events.Tags()["images"]
    pytest.importorskip("rclpy")
    from ros_harness import Wire, pixels_of, running_node

    with running_node(weights=str(best), queries="zorp", preset="default") as node, Wire(node) as wire:
        mask = pixels_of(wire.segment(*motorcycle[:2], "mask")[0]) > 0
    assert mask[200:380, 160:600].mean() > 0.8 and mask[:100].mean() < 0.1


@pytest.mark.parametrize(
    "more", [{}, {"like": "siglip", "fresh_crops": [[64, 64], [64, 96]], "spoil_share": 0.5, "workers": 1}]
)
def test_a_killed_run_ends_where_an_unbroken_one_does(frames, tmp_path, monkeypatch, more):
    whole, broken = (Recipe.checked(recipe_for(frames, tmp_path / name, **more)) for name in ("whole", "broken"))
    trainer.train(whole)
    step = trainer._step
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "_step", lambda *given: sys.exit() if given[2].step == 5 else step(*given))
        with pytest.raises(SystemExit):
            trainer.train(broken)
    trainer.train(broken)
    torch.testing.assert_close(
        *(read_tensors(run.output / trainer.STATE)[0] for run in (whole, broken)), atol=0, rtol=0
    )
    with pytest.raises(SenseError, match="another 'steps'"):
        trainer.train(whole.model_copy(update={"steps": 9}))


def test_two_processes_train_the_papers_model(frames, tmp_path):
    paper = Recipe.read(CONFIG / "train_paper.yaml").model_dump(mode="json")
    paper |= recipe_for(
        frames, tmp_path / "run", model=paper["model"] | {"window": 64}, steps=2, encoder_precision="float32"
    )
    YAML().dump(paper, tmp_path / "recipe.yaml")
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        "--master-port=29617",
    ]
    environment = {**os.environ, "SENSE_ROS_CACHE": str(tmp_path), "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [*torchrun, "-m", "sense_ros.training", "--config", tmp_path / "recipe.yaml"], check=True, env=environment
    )
    assert '"step": 2' in read_tensors(tmp_path / "run" / trainer.STATE)[1]["progress"]
    assert (tmp_path / "run" / trainer.BEST).exists()


def test_model_labels_name_a_segment_that_people_left_unnamed(frames, tmp_path):
    recipe = Recipe.checked(
        recipe_for(
            frames,
            tmp_path,
            data=[
                {
                    "root": frames,
                    "name_segments": True,
                    "propose_share": 1,
                    "zoomed_views": 0,
                    "rename": {"zorp": "motorcycle"},
                }
            ],
            held_out=["workshop"],
        )
    )
    model = trainer.new_model(recipe.model.model_copy(update={"window": 256}))
    lexicon = Lexicon.shipped()
    corpus = trainer.Corpus(recipe, trainer.open_sources(recipe, lexicon), lexicon, model)
    assert any(map(lexicon.is_surface, corpus.concepts))
    assert any(region.host for item in corpus.training[0] for region in item.annotation.regions)
    assert "workshop" not in corpus.concepts
    assert "workshop" in corpus.validation[0].annotation.names


def test_a_mismatched_file_is_named_before_training(frames, tmp_path):
    shutil.copytree(frames, copy := tmp_path / "copy")
    Image.new("L", (5, 5)).save(copy / "labels" / "2.png")
    with pytest.raises(SenseError, match=r"2\.png is 5x5"):
        trainer.train(Recipe.checked(recipe_for(copy, tmp_path / "run")))
    assert not (tmp_path / "run").exists()


def test_partial_labels_say_nothing_of_what_they_leave_out():
    # Four pixels: a bare person, a hat on that person, the sky, and a pole before the sky.
    person, sky, lexicon = Region(0, "person"), Region(1, "sky"), Lexicon.shipped()
    regions = [person, sky, Region(2, "hat", person), Region(3, "pole", sky)]
    item = Annotation(regions, frozenset({"person", "dog"}), True)
    masks = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 0], [0, 0, 0, 1]], bool)
    wanted = {
        "person": "YYnn",
        "dog": "nnnn",
        "shoe": "?n?n",
        "headwear": "?Y?n",
        "woman": "???n",
        "sky": "nnYn",
        "pole": "nn?Y",
    }
    table, shown = relations(item, list(wanted), lexicon), hide_hosts(regions, masks, lexicon)
    found = targets(torch.tensor(table)[None], torch.tensor(shown).float()[None, :, None])
    verdicts = np.where(found.truth > 0, "Y", np.where(found.weight(1.0) > 0, "n", "?"))[0]
    assert dict(zip(wanted, map("".join, verdicts), strict=True)) == wanted


@given(st.integers(0, 2**32), st.integers(0, 70))
def test_cached_outlines_give_back_every_mask_and_things_never_overlap(tmp_path_factory, seed, count):
    random, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "outlines.safetensors"
    labels = random.choice(np.uint8([0, 1, 255]), (3, 4)).repeat(8, 0).repeat(8, 1)
    proposals = np.zeros((count, 24, 32), bool)
    for mask, (top, left, height, width) in zip(proposals, random.integers(1, 20, (count, 4)), strict=True):
        mask[top : top + height, left : left + width] = True
    cache_outlines(Sample(np.zeros((24, 32, 3), np.uint8), labels=labels), [1], list(proposals), path)
    (ids, members), outlines = read_atoms(path), read_outlines(path)
    masks, kinds = members[:, ids], np.array([outline.kind for outline in outlines])
    assert np.array_equal(masks[kinds == Kind.SEGMENT], labels == np.unique(labels)[:, None, None])
    assert np.array_equal(masks[np.isin(kinds, [Kind.PROPOSAL, Kind.PIECE])], proposals)
    assert (masks[kinds == Kind.THING].sum(0) <= (labels == 1)).all()
    assert [outline.share for outline in outlines] == pytest.approx(masks.mean((1, 2)))
