import gc
import json
import weakref

import numpy as np
import pytest
import torch
from PIL import Image

from sense_ros import Segmenter, SenseError
from sense_ros.cli.main import main
from sense_ros.inference import network
from sense_ros.models import text

# Boxes in the demo's left image.
ENGINE, FLOOR = np.s_[250:330, 330:420], np.s_[460:495, 100:500]
QUERIES = "motorcycle, floor, giraffe"


def assert_finds_the_scene(label):
    assert (label[ENGINE] == 0).mean() > 0.9
    assert (label[FLOOR] == 1).mean() > 0.8
    assert (label == 2).mean() < 0.001


@pytest.mark.parametrize("refine", ["none", "affinity", "densecrf"])
def test_masks_lie_on_their_objects(segmenter, motorcycle, refine):
    if refine == "densecrf":
        pytest.importorskip("pydensecrf")
    segmenter.configure(refine=refine)
    result = segmenter.segment(*motorcycle[:2], QUERIES)
    assert_finds_the_scene(result.label)
    assert result.label.dtype == np.uint8
    assert np.array_equal(result.mask, result.confidence >= 0.5)
    assert np.nanmedian(np.abs(result.disparity - motorcycle[2])) < 2


def test_the_paper_preset_and_the_right_view(segmenter, motorcycle):
    pytest.importorskip("pydensecrf")
    small = [view[::2, ::2] for view in motorcycle[:2]]
    segmenter.configure(preset="paper", precision="auto")
    both = segmenter.segment(*small, QUERIES)
    assert_finds_the_scene(both.label.repeat(2, 0).repeat(2, 1))
    segmenter.configure(right_scale=0)
    assert not np.array_equal(both.confidence, segmenter.segment(*small, QUERIES).confidence)


def test_the_overview_joins_a_frame_of_several_windows_only(segmenter, motorcycle):
    for window, joins in ((400, False), (192, True)):
        results = []
        for overview in (0, 240):
            segmenter.configure(window=window, overview=overview)
            results.append(segmenter.segment(*motorcycle[:2], QUERIES))
        assert_finds_the_scene(results[1].label)
        assert np.array_equal(results[0].confidence, results[1].confidence) != joins


def test_a_trained_word_vetoes_a_new_one_that_it_fits_far_better(segmenter, motorcycle, monkeypatch):
    def confidences():
        return [segmenter.segment(motorcycle[0], None, word).confidence for word in ("tricycle", "motorcycle")]

    head, (new, trained) = segmenter.setup.network.engine.model.head, confidences()
    monkeypatch.setattr(head, "config", head.config.model_copy(update={"veto": None}))
    unchecked_new, unchecked_trained = confidences()
    assert new.mean() < unchecked_new.mean() and np.array_equal(trained, unchecked_trained)


def test_the_prior_alone_finds_the_motorcycle(motorcycle):
    mask = Segmenter(weights="prior", preset="fast", engine="torch").segment(motorcycle[0], None, "motorcycle").mask
    assert mask[ENGINE].mean() > 0.9 > 0.1 > mask[FLOOR].mean()


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (700, 9), (37, 53)])
def test_any_size_works(segmenter, motorcycle, shape):
    left, right = (np.resize(view, (*shape, 3)) for view in motorcycle[:2])
    segmenter.configure(threshold=0, max_tokens=64)
    result = segmenter.segment(left, right, QUERIES)
    assert result.label.shape == result.confidence.shape == result.disparity.shape == shape
    assert result.mask.all()


def test_a_name_takes_the_union_of_its_phrases(segmenter, motorcycle):
    result = segmenter.segment(motorcycle[0], None, {"absent": "giraffe", "both": ["motorcycle", "floor"]})
    assert (result.label[ENGINE] == 1).mean() > 0.9 and (result.label[FLOOR] == 1).mean() > 0.8
    assert np.isnan(result.disparity).all()


@pytest.mark.parametrize("refine", ["affinity", "densecrf"])
def test_each_query_gets_what_it_would_alone_from_one_encoding(segmenter, motorcycle, monkeypatch, refine):
    if refine == "densecrf":
        pytest.importorskip("pydensecrf")
    segmenter.configure(refine=refine)
    queries, encode, encoded = (
        {"bike": ["motorcycle", "moped"], "wheel": "wheel"},
        segmenter.setup.network.engine.encode,
        [],
    )
    alone = [segmenter.segment(*motorcycle[:2], {name: phrases}) for name, phrases in queries.items()]
    monkeypatch.setattr(
        segmenter.setup.network.engine, "encode", lambda pixels: encoded.append(pixels) or encode(pixels)
    )
    results = segmenter.segment_each(*motorcycle[:2], queries)
    segmenter.configure(threshold=1, refine="none")
    bike, wheel = results
    assert len(encoded) == 1 and (bike.mask & wheel.mask).any()
    for result, wanted in zip((bike, wheel), alone, strict=True):
        assert [query.name for query in result.vocabulary] == [wanted.vocabulary[0].name]
        assert (result.label == wanted.label).mean() > 0.999


def test_neither_a_frame_nor_a_replaced_model_waits_for_the_garbage_collector(motorcycle):
    segmenter = Segmenter(preset="fast", engine="torch", max_tokens=64)
    gc.disable()
    try:
        result = segmenter.segment(*motorcycle[:2], QUERIES)
        held = [
            weakref.ref(part) for part in (result.geometry, *segmenter.setup.network.engine.model.encoder.parameters())
        ]
        del result
        segmenter.configure(device="cpu")
        assert not any(reference() is not None for reference in held)
    finally:
        gc.enable()


def test_ids_widen_above_255_queries(segmenter, motorcycle):
    segmenter.configure(max_tokens=150)
    label = segmenter.segment(
        motorcycle[0], None, {**{f"name {n}": "giraffe" for n in range(299)}, "last": "motorcycle"}
    ).label
    assert label.dtype == np.uint16
    assert (label[ENGINE] == 299).mean() > 0.9 and (label[FLOOR] == 65535).mean() > 0.9


def test_out_of_memory_means_a_smaller_batch_and_the_same_labels(segmenter, motorcycle, monkeypatch):
    wanted, encode_sights = segmenter.segment(*motorcycle[:2], QUERIES).label, network.encode_sights

    def cramped(*arguments):
        if arguments[-2] > 8 << 20:
            raise torch.cuda.OutOfMemoryError
        return encode_sights(*arguments)

    monkeypatch.setattr(network, "encode_sights", cramped)
    monkeypatch.setattr(segmenter.setup.network, "_budget_share", 1.0)
    assert (segmenter.segment(*motorcycle[:2], QUERIES).label == wanted).mean() > 0.99


def test_a_range_limits_the_labels(segmenter, motorcycle):
    segmenter.configure(max_range=2.0)
    depth = np.full(motorcycle[2].shape, 5.0, np.float32)
    depth[ENGINE] = 1.0
    result = segmenter.segment(motorcycle[0], None, QUERIES, depth=depth)
    assert result.mask[ENGINE].mean() > 0.9 and not result.mask[depth > 2].any()
    assert not result.confidence[depth > 2].any()
    depth[depth > 2] = np.nan
    unmeasured, uncalibrated = (segmenter.segment(motorcycle[0], None, QUERIES, depth=own) for own in (depth, None))
    assert unmeasured.mask[np.isnan(depth)].mean() > 0.3 and unmeasured.warnings == ()
    assert uncalibrated.mask.mean() > 0.3 and "need distances" in uncalibrated.warnings[0]


def test_swapped_views_are_no_worse_than_monocular(segmenter, motorcycle):
    swapped = segmenter.segment(motorcycle[1], motorcycle[0], QUERIES)
    assert "swapped" in " ".join(swapped.warnings)
    assert np.array_equal(swapped.label, segmenter.segment(motorcycle[1], None, QUERIES).label)


def test_bad_input_names_its_cause(segmenter, motorcycle):
    left = motorcycle[0]
    for arguments, cause in (
        ((left / 255, None, "car"), "uint8"),
        ((left, left[:-1], "car"), "right is 741x499"),
        ((left, None, ""), "nothing to look for"),
        ((left, None, "a b " * 40), "CLIP's limit"),
        ((np.broadcast_to(left[:1, :1], (9000, 9000, 3)), None, "car"), "limit"),
    ):
        with pytest.raises(SenseError, match=cause):
            segmenter.segment(*arguments)


def test_a_refused_change_leaves_the_old_settings(segmenter):
    before = segmenter.settings
    for change in (
        {"threshold": 7},
        {"weights": "missing.safetensors"},
        {"device": "cuda:99"},
        {"queries": "a b " * 40},
    ):
        with pytest.raises(SenseError):
            segmenter.configure(refine="none", **change)
        assert segmenter.settings is before


def test_the_text_cache_is_bounded(segmenter, monkeypatch):
    monkeypatch.setattr(text, "CACHED_PHRASES", 2)
    encoder = segmenter.setup.network.engine.model.text
    assert len(encoder(["one", "two", "three"])) == 3
    assert len(encoder._cache) == 2


def test_the_segment_command(tmp_path, motorcycle, capsys):
    paths = [str(tmp_path / f"the {side}.png") for side in ("left", "right")]
    for path, view in zip(paths, motorcycle, strict=False):
        Image.fromarray(view).save(path)
    assert main(["segment", *paths, "-q", QUERIES, "-o", str(tmp_path), "--preset", "fast", "--engine", "torch"]) == 0
    assert_finds_the_scene(label := np.array(Image.open(tmp_path / "label.png")))
    assert np.array_equal(np.array(Image.open(tmp_path / "mask.png")) == 255, label != 255)
    assert "motorcycle" in json.dumps(json.loads((tmp_path / "legend.json").read_text()))
    capsys.readouterr()
    assert main(["segment", str(tmp_path / "overlay.png"), "-q", "car", "-o", str(tmp_path)]) == 1
    assert "overwrite" in capsys.readouterr().err
