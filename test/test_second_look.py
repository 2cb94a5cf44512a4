import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from sense_ros.inference.second_look import LEAST, SIDE, SURE, candidates, look_again


def blobs(*peaks):
    logits = torch.full((len(peaks), 88, 116), -10.0)
    for own, peak in zip(logits, peaks, strict=True):
        own[40:46, 60:66] = peak
    return logits


def test_the_most_doubtful_come_first_and_the_certain_not_at_all():
    logits = blobs(SURE + 1, 5.0, LEAST - 1, 0.5, 0.5)
    logits[4] = 0.5  # too large for a close-up
    assert [one.query for one in candidates(logits, 4)] == [3, 1]


def test_a_close_up_shows_its_candidate_and_changes_that_query_alone():
    logits, image, seen = blobs(1.0, 1.0), torch.zeros(880, 1160, 3, dtype=torch.uint8), []
    image[400:460, 600:660] = 255

    def answer(pixels, query):
        seen.append(pixels)
        return torch.full((40, 40), -9.0)

    after = look_again(logits, image, candidates(logits, 4)[:1], 0.5, answer)
    assert seen[0].shape == (1, 3, SIDE, SIDE) and seen[0][0, 0, SIDE // 2, SIDE // 2] == 1 > seen[0].mean() > 0.05
    assert (after[0, 40:46, 60:66] == -4).all() and torch.equal(after[1], logits[1])
    assert torch.equal(logits, blobs(1.0, 1.0))


@given(st.tuples(*[st.integers(1, 30)] * 2), st.tuples(*[st.integers(1, 900)] * 2), st.integers(0, 999))
def test_a_look_that_agrees_changes_nothing_at_any_size(tokens, size, seed):
    logits = torch.full((2, 4 * tokens[0], 4 * tokens[1]), -10.0)
    random = np.random.default_rng(seed)
    logits[random.integers(2), random.integers(logits.shape[1]), random.integers(logits.shape[2])] = 0
    found, flat = candidates(logits, 4), torch.full_like(logits, 2.0)
    after = look_again(flat, torch.zeros(*size, 3, dtype=torch.uint8), found, 1.0, lambda *_: torch.full((40, 40), 2.0))
    assert len(found) == 1 and logits[found[0].query, found[0].rows, found[0].columns].max() == 0
    torch.testing.assert_close(after, flat)


def test_a_query_is_scored_alone_until_the_looks_run_out(segmenter, motorcycle, monkeypatch):
    def confidence(words):
        return segmenter.segment(motorcycle[0], None, words).confidence

    network, words = segmenter.setup.network, ["bottle", "cardboard box", "headlight"]
    monkeypatch.setattr(network, "_config", network._config.model_copy(update={"second_look": 0.5}))
    segmenter.configure(looks=64, refine="none")
    alone = np.max([confidence([word]) for word in words], 0)
    assert np.mean(np.abs(confidence(words) - alone) > 0.05) < 0.001
    segmenter.configure(looks=1)
    assert np.mean(np.abs(confidence(words) - alone) > 0.05) > 0.001
