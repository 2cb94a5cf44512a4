import gzip
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

pytest.importorskip("tensorboard", reason="needs the train extra")

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sense_ros import Segmenter, SenseError
from sense_ros.cli.main import main
from sense_ros.datasets import cocostuff, voc
from sense_ros.models.checkpoint import load_head, read_tensors
from sense_ros.models.devlmatch.matching import match, sinkhorn, supervision
from sense_ros.models.loading import shipped_head
from sense_ros.models.text import PROMPTED, TextEncoder
from sense_ros.training import trainer
from sense_ros.training.devlmatch.conceptnet import Knowledge
from sense_ros.training.devlmatch.graphs import Graphs
from sense_ros.training.devlmatch.language import Language
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.recipe import Recipe

pytestmark = pytest.mark.usefixtures("own_feature_cache")
CONFIG = Path(__file__).parents[1] / "config"
SMALL = {"width": 64, "layers": 1, "feed_forward": 64, "window": 96}
SIDE = 96


@given(rows=st.integers(1, 6), columns=st.integers(1, 12), seed=st.integers(0, 99))
def test_sinkhorn_meets_the_marginals_of_equation_1(rows, columns, seed):
    plan = sinkhorn(torch.randn(3, rows, columns, generator=torch.Generator().manual_seed(seed)), 60).exp()
    torch.testing.assert_close(plan.sum(1), torch.ones(3, columns))
    torch.testing.assert_close(plan.sum(2), torch.full((3, rows), columns / rows), rtol=1e-2, atol=0)
    assert sinkhorn(1e4 * plan).isfinite().all()


def test_sinkhorn_keeps_two_regions_from_one_part():
    scores, classes = torch.tensor([[9.0, 1], [8, 6]]).view(1, 2, 1, 2), torch.tensor([0])
    assert match(scores, classes, balanced=False).tolist() == [[0, 0]]
    assert match(scores, classes, balanced=True).tolist() == [[0, 1]]


def test_the_supervision_of_a_region_matched_with_a_cats_eye():
    eye, tail, wing, finger = range(4)
    cat, bird, person = [tail, eye], [eye, wing], [finger, tail]
    labels, supervised = supervision(torch.tensor([cat, bird, person]), torch.tensor([0]), torch.tensor([[1]]))
    assert torch.where(supervised, labels, -1)[0, 0].tolist() == [[-1, 1], [1, 0], [0, 0]]


@pytest.fixture(scope="module")
def photos(motorcycle):
    """Real pictures with a box for each class."""
    found = {"cat": (data.chelsea(), np.s_[8:, :72]), "motorcycle": (motorcycle[0], np.s_[24:80, 16:88])}
    found["person"] = (data.astronaut(), np.s_[8:, 8:64])
    return {name: (np.array(Image.fromarray(photo).resize((SIDE, SIDE))), box) for name, (photo, box) in found.items()}


def write_set(root, photos, corner, names="3\tCouch\n4\tTV\n"):
    """`corner` is the label of each picture's top right."""
    for index, (photo, box) in enumerate(photos.values()):
        labels = np.full((SIDE, SIDE), 128, np.uint8)
        labels[box], labels[:32, 64:] = index, corner
        for copy in range(2):
            for folder, picture in (("images", photo ^ copy), ("labels", labels)):
                (root / folder).mkdir(parents=True, exist_ok=True)
                Image.fromarray(picture).save(root / folder / f"{index}_{copy}.png")
    (root / "classes.txt").write_text("".join(f"{index}\t{name}\n" for index, name in enumerate(photos)) + names)
    return root


def recipe_for(root, base="zegclip", source=(), model=(), **changes):
    fields = {
        "data": [{"root": root, "zoomed_views": 0, **dict(source)}],
        "output": root / "run",
        "model": {"base": base, **SMALL, **dict(model)},
        "unseen": ["sofa", "tv monitor"],
        "matching": {"graphs": "voc", "nodes": 3},
        "encoder_precision": "float32",
        "validation_share": 0.001,
        "average": 0,
        "steps": 3,
    }
    return Recipe.checked(fields | changes)


@pytest.mark.parametrize(
    ("base", "model", "steps"), [("zegclip", {}, 60), ("zegformer", {"resnet": "resnet18", "segments": 8}, 120)]
)
def test_each_base_overfits_a_few_real_images(tmp_path, photos, base, model, steps):
    recipe = recipe_for(write_set(tmp_path, photos, 3), base, model=model, steps=steps, learning_rate=2e-3)
    segmenter = Segmenter(model="devlmatch", weights=trainer.train(recipe), engine="torch", resolution=SIDE)
    for index, (photo, box) in enumerate(photos.values()):
        found, truth = segmenter.segment(photo, None, list(photos)).label[32:] == index, np.zeros((SIDE, SIDE), bool)
        truth[box] = True
        assert (found & truth[32:]).sum() / (found | truth[32:]).sum() > 0.7
    events = EventAccumulator(str(recipe.output)).Reload()
    for name in ("spmatch", "csmatch"):
        losses = [event.value for event in events.Scalars(f"loss/{name}")]
        assert np.mean(losses[-10:]) < np.mean(losses[:10])


def test_no_label_or_name_of_an_unseen_class_reaches_an_inductive_run(tmp_path, photos, monkeypatch):
    spoken, stored = set(), TextEncoder.stored
    trained = []
    for corner in (3, 4, 255):
        root = write_set(tmp_path / str(corner), photos, corner)
        trained.append(read_tensors(trainer.train(recipe_for(root, model={"prior": True, "detail_width": 8})))[0])
        assert (root / "run" / trainer.LAST).exists()
    for other in trained[1:]:
        torch.testing.assert_close(trained[0], other, atol=0, rtol=0)

    monkeypatch.setattr(TextEncoder, "stored", lambda self, words: spoken.update(words) or stored(self, words))
    trainer.train(recipe_for(write_set(tmp_path / "names", photos, 3)))
    assert len(spoken) > 18
    assert not {"sofa", "couch", "tv", "television", "monitor"} & {word for text in spoken for word in text.split()}


def test_the_shipped_head_was_trained_without_vocs_unseen_classes(segmenter):
    recipe, head = Recipe.read(CONFIG / "train_devlmatch.yaml"), load_head(shipped_head("devlmatch"))
    assert (recipe.unseen, recipe.matching.setting, recipe.model) == (voc.UNSEEN, "inductive", head.config)
    lexicon = Lexicon.shipped()
    assert all(lexicon.is_among(name, recipe.unseen) for name in ("couch", "tv", "television", "Potted plant"))
    unseen = segmenter.setup.network.engine.model.text([*voc.UNSEEN, "couch", "television"])[:, PROMPTED]
    assert (unseen @ head.prior.background.T).max() < 0.99


def test_unseen_names_join_the_graphs_only_when_transductive():
    paper, lexicon = Recipe.read(CONFIG / "train_devlmatch_voc.yaml"), Lexicon({})
    seen = set(voc.NAMES.values()) - set(voc.UNSEEN)

    def language(**changes):
        return Language(paper.model_copy(update={"matching": paper.matching.model_copy(update=changes)}), seen, lexicon)

    assert set(language().classes) == set(voc.NAMES.values())
    assert set(language(setting="inductive").classes) == seen
    assert len(set(language(quality="uniform").words["parts"][0])) == 1
    assert set(language(quality="random").words["states"][0]) != set(language().words["states"][0])
    assert Recipe.read(CONFIG / "train_devlmatch_cocostuff.yaml").unseen == cocostuff.UNSEEN
    assert set(Graphs.read("cocostuff").classes) == set(cocostuff.NAMES.values())


def test_sams_masks_can_be_the_spatial_nodes(tmp_path, photos):
    losses = []
    for share in (0, 1):
        recipe = recipe_for(write_set(tmp_path / str(share), photos, 3), source={"propose_share": share}, steps=1)
        trainer.train(recipe)
        losses.append(EventAccumulator(str(recipe.output)).Reload().Scalars("loss/spmatch")[0].value)
    assert losses[0] != losses[1]


def test_a_misspelt_unseen_name_stops_the_run(tmp_path, photos):
    with pytest.raises(SenseError, match="no data set has the class 'sofas'"):
        trainer.train(recipe_for(write_set(tmp_path, photos, 3), unseen=["sofas"]))


def test_one_models_weights_are_refused_by_the_other():
    with pytest.raises(SenseError, match="set model to devlmatch"):
        Segmenter(weights=shipped_head("devlmatch"))


ASSERTIONS = [
    ("PartOf", "wheel", "car", 1),
    ("PartOf", "beak", "bird", 1),
    ("PartOf", "wing", "airplane", 1),
    ("HasA", "bird", "two wings for flight", 3),
    ("HasA", "bird", "trouble in winter", 9),
    ("HasProperty", "bird", "very small", 2),
]


def test_conceptnets_own_file_and_a_table_say_the_same(tmp_path):
    table, published = tmp_path / "table.tsv", tmp_path / "assertions.csv.gz"
    table.write_text("\ufeff" + "".join("\t".join(map(str, row)) + "\r\n\r\n" for row in ASSERTIONS), encoding="utf-8")
    with gzip.open(published, "wt") as file:
        file.write('/a/[x]\t/r/PartOf\t/c/fr/aile\t/c/en/bird\t{"weight": 1}\n')
        for relation, head, tail, weight in ASSERTIONS:
            terms = f"/c/en/{head}/n\t/c/en/{tail.replace(' ', '_')}"
            file.write(f'/a/[x]\t/r/{relation}\t{terms}\t{{"weight": {weight}}}\n')
    for path in (table, published):
        knowledge = Knowledge(path, {"bird"}, {"small", "old"})
        assert (knowledge.parts, knowledge.states) == ({"bird": {"wing": 3, "beak": 1}}, {"bird": {"small": 2}})


def test_clip_fills_what_conceptnet_lacks_and_the_file_says_so(tmp_path):
    (tmp_path / "table").write_text("".join("\t".join(map(str, row)) + "\n" for row in ASSERTIONS))
    command = ["graph", str(tmp_path / "table"), "-q", "bird, forklift", "--count", "2", "-o", str(tmp_path / "out")]
    assert main(command) == 0
    bird, forklift = Graphs.read(str(tmp_path / "out")).classes.values()
    assert (bird.parts, bird.parts_by_clip, bird.states, len(bird.states_by_clip)) == (
        ("wing", "beak"),
        (),
        ("small",),
        1,
    )
    assert not forklift.parts and len(forklift.parts_by_clip) == 2
    assert main(command) == 1
