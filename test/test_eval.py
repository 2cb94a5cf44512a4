import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from sense_ros.cli.main import main
from sense_ros.evaluation.metrics import ClassScores, PhraseScores, zero_shot
from sense_ros.evaluation.worst_frames import WorstFrames
from sense_ros.queries import parse_queries

NAMES = {7: "road", 8: "Car", 26: "sky"}
VOCABULARY = parse_queries("sky, road, car")


@given(
    label=arrays(np.uint8, (2, 3, 4), elements=st.sampled_from([0, 1, 2, 255])),
    truth=arrays(np.uint8, (2, 3, 4), elements=st.sampled_from([0, 7, 8, 26, 255])),
    closed=st.booleans(),
)
def test_class_iou_is_that_of_all_scored_pixels_pooled(label, truth, closed):
    scores = ClassScores(closed=closed)
    for frame in range(2):
        scores.add(label[frame], VOCABULARY, truth[frame], NAMES)
    scored = np.isin(truth, list(NAMES)) if closed else truth != 255
    for index, (name, true_id) in enumerate({"sky": 26, "road": 7, "car": 8}.items()):
        given_to, actual = label[scored] == index, truth[scored] == true_id
        expected = 100 * (given_to & actual).sum() / (given_to | actual).sum() if actual.any() else None
        assert scores.ious[name] == pytest.approx(expected)


def test_truth_in_the_queries_ids_has_no_void():
    scores = ClassScores(closed=False)
    assert scores.add(np.uint8([[0, 0, 255]]), VOCABULARY, np.uint8([[0, 255, 255]]), None) == 50


def test_phrase_scores_on_a_worked_example():
    scores, everywhere = PhraseScores(), np.ones(3, bool)
    for confidence, truth in (([1.0, 0.8, 0.3], [1, 0, 1]), ([0.6, 0.1, 0.0], [1, 0, 0])):
        scores.add("car", np.array(confidence) >= 0.5, np.float32(confidence), np.array(truth, bool), everywhere)
    scores.add_absent(np.arange(100) < 1)
    scores.add_absent(np.arange(100) < 2)
    # By falling confidence the pixels are right, wrong, right, right.
    expected = {"miou": (100 / 3 + 100) / 2, "iou_fg": 50, "ap": 100 * (1 + 2 / 3 + 3 / 4) / 3, "false_alarms": 50}
    assert scores.summary == pytest.approx(expected)


@pytest.fixture
def folder(tmp_path, motorcycle, segmenter):
    """One stereo frame whose truth is the model's own result, so that a right score is 100."""
    left, right = (np.ascontiguousarray(view[::4, ::4]) for view in motorcycle[:2])
    segmenter.configure(threshold=0)
    label = segmenter.segment(left, right, ["motorcycle", "floor", "[bold]wall"]).label
    for part, pixels in (("images", left), ("right", right), ("labels", label + 10)):
        (tmp_path / part).mkdir()
        Image.fromarray(pixels).save(tmp_path / part / "garage.png")
    (tmp_path / "classes.txt").write_text("10\tmotorcycle\n11\tfloor\n12\t[bold]wall\n")
    return tmp_path


def evaluate(root, *flags):
    assert main(["eval", str(root), "-o", str(root / "out"), "--preset", "fast", "--engine", "torch", *flags]) == 0
    assert Image.open(root / "out" / "worst.jpg").height > 100
    return json.loads((root / "out" / "scores.json").read_text())


def test_classes_are_scored_as_a_closed_set_with_the_right_view(folder, capsys):
    scores = evaluate(folder)
    assert (scores["protocol"], scores["summary"], scores["frames"]) == ("closed set", {"miou": 100}, {"garage": 100})
    assert "[bold]wall" in capsys.readouterr().out


def test_a_class_is_asked_for_by_a_phrase(folder):
    scores = evaluate(folder, "--phrases", "-q", '{"motorcycle": "a red motorbike"}', "--threshold", "0.3")
    assert scores["queries"] == {"motorcycle": ["a red motorbike"]}
    assert scores["ious"] == {"motorcycle": scores["summary"]["iou_fg"]}
    assert scores["summary"]["ap"] > 60


def test_a_phrase_set_is_scored_by_its_own_phrases(folder):
    outline = [[30, 60], [80, 35], [140, 20], [170, 95], [140, 112], [35, 100]]
    tasks = [{"image_id": "garage", "phrase": "red, parked motorcycle", "Polygons": [[outline]]}]
    (folder / "refer_val.json").write_text(json.dumps(tasks))
    scores = evaluate(folder, "--format", "phrasestereo")
    assert list(scores["ious"]) == ["red, parked motorcycle"]
    assert scores["summary"]["ap"] > 60


def test_only_the_worst_frames_are_kept(segmenter, motorcycle):
    result, worst = segmenter.segment(motorcycle[0][::8, ::8], None, "floor"), WorstFrames(2)
    for name, score in {"a": 50, "b": None, "c": 70, "d": 10, "e": 60}.items():
        worst.offer(score, name, result, result.label, result.vocabulary)
    assert [name for _, name, _ in worst.rows] == ["d", "a"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["-q", "roads"], '{"road": "roads"}'), (["--limit", "0"], "at least 1"), (["--split", "val"], "val.txt")],
)
def test_a_mistake_is_one_line(tmp_path, capsys, flags, message):
    for part in ("images", "labels"):
        (tmp_path / part).mkdir()
        Image.new("L", (8, 8)).save(tmp_path / part / "a.png")
    (tmp_path / "classes.txt").write_text("0\troad\n")
    assert main(["eval", str(tmp_path), *flags]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_harmonic_mean_leaves_out_absent_classes():
    scores = zero_shot({"cat": 80.0, "dog": 100.0, "sofa": 45.0, "sheep": None}, {"sofa", "sheep"})
    assert scores == pytest.approx({"seen": 90, "unseen": 45, "harmonic": 60})


def test_unseen_classes_are_scored_apart_and_a_misspelt_one_is_refused(folder, capsys):
    assert evaluate(folder, "--unseen", " Floor")["summary"]["harmonic"] == 100
    assert main(["eval", str(folder), "--unseen", "flor"]) == 1
    assert "'flor'" in capsys.readouterr().err
