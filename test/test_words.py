"""Any word, in any language, is found only where it is."""

import shutil
import subprocess

import numpy as np
import pytest

from sense_ros.inference.fonts import font_for
from sense_ros.models import text


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("word", ["Motorrad", "motocicleta", "摩托车", "オートバイ", " MOTORCYCLE. "])
def test_a_word_finds_the_same_in_other_languages_and_spellings(segmenter, motorcycle, word):
    assert overlap(*(segmenter.segment(motorcycle[0], None, [one]).mask for one in ("motorcycle", word))) > 0.85


def test_a_grey_camera_finds_what_a_colour_one_does(segmenter, motorcycle):
    grey = motorcycle[0].mean(2, keepdims=True).astype(np.uint8).repeat(3, 2)
    colour, found = (segmenter.segment(one, None, "motorcycle, floor").label for one in (motorcycle[0], grey))
    assert overlap(colour == 0, found == 0) > 0.85 and overlap(colour == 1, found == 1) > 0.8


@pytest.mark.parametrize(("level", "noise"), [(0, 0), (255, 0), (128, 0), (12, 6), (128, 60)])
def test_a_blank_or_noisy_frame_gets_no_label(segmenter, level, noise):
    frame = np.random.default_rng(0).normal(level, noise, (480, 640, 3)).clip(0, 255).astype(np.uint8)
    assert not segmenter.segment(frame, None, "grass, road, sky, wall, person, gravel").mask.any()


def test_a_query_is_scored_alone_until_the_looks_run_out(segmenter, motorcycle):
    segmenter.configure(looks=64, refine="none")
    words = ["bottle", "cardboard box", "headlight"]
    alone = [segmenter.segment(motorcycle[0], None, [word]).confidence for word in words]
    np.testing.assert_allclose(segmenter.segment(motorcycle[0], None, words).confidence, np.max(alone, 0), atol=0.05)
    segmenter.configure(looks=0)
    assert np.abs(segmenter.segment(motorcycle[0], None, words).confidence - np.max(alone, 0)).max() > 0.05


def test_known_words_need_no_text_tower(segmenter, monkeypatch):
    encoder = segmenter.setup.network.engine.model.text
    wanted = encoder(["pallet jack"])
    assert encoder._load_tower.cache_info().currsize == 0
    encoder._cache.clear()
    monkeypatch.setattr(encoder, "_load_tower", None)
    assert encoder(["pallet jack"]).equal(wanted)


def test_stored_words_are_bounded_and_a_broken_cache_only_costs_time(segmenter, tmp_path, monkeypatch):
    encoder, words = segmenter.setup.network.engine.model.text, [f"gate {number}" for number in range(6)]
    monkeypatch.setenv("SENSE_ROS_CACHE", str(tmp_path))
    monkeypatch.setattr(text, "STORED_PHRASES", 4)
    wanted = encoder.stored(words)
    assert len(list((tmp_path / "text").iterdir())) == 3
    shutil.rmtree(tmp_path / "text")
    (tmp_path / "text").write_text("a file where the folder belongs")
    assert encoder.stored(words).equal(wanted)


@pytest.mark.parametrize(("language", "names"), [("de", "ßä"), ("ru", "дж"), ("zh-cn", "道路")])
def test_the_overlay_has_letters_for_other_scripts(language, names):
    if not (shutil.which("fc-list") and subprocess.run(["fc-list", f":lang={language}"], capture_output=True).stdout):
        pytest.skip(f"no font for {language} is installed")
    # A font that lacks two letters draws the same box for both.
    one, other = (bytes(font_for(names, 20).getmask(letter)) for letter in names)
    assert one != other
