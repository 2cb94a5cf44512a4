"""Words in other languages and scripts, and what is kept of them."""

import shutil
import subprocess

import pytest

from sense_ros import SenseError
from sense_ros.inference.fonts import font_for
from sense_ros.models import text
from sense_ros.models.backbone import BACKBONES


@pytest.fixture(scope="module")
def encoder():
    return BACKBONES["siglip2-b16"].towers("siglip")[1]


def test_siglip_reads_other_languages_and_spellings(encoder):
    english = encoder(["motorcycle", "road", "person", "giraffe"])[:, text.PROMPTED]
    others = encoder(["Motorrad", "motocicleta", "摩托车", "オートバイ", " MOTORCYCLE. "])[:, text.PROMPTED]
    assert (others @ english.T).argmax(1).tolist() == [0] * 5 and others[-1] @ english[0] > 0.9999
    for phrase, cause in (("a b " * 40, "limit is 64"), ("?!", "cannot read")):
        with pytest.raises(SenseError, match=cause):
            encoder.check(phrase)


def test_known_words_need_no_text_tower(encoder, monkeypatch):
    wanted = encoder(["pallet jack"])
    assert encoder._load_tower.cache_info().currsize == 0
    encoder._cache.clear()
    monkeypatch.setattr(encoder, "_load_tower", None)
    assert encoder(["pallet jack"]).equal(wanted)


def test_stored_words_are_bounded_and_a_broken_cache_only_costs_time(encoder, tmp_path, monkeypatch):
    words = [f"gate {number}" for number in range(6)]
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
