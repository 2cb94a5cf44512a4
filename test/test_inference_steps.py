import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from sense_ros.inference.affinity import refine_by_affinity
from sense_ros.inference.labels import contenders, winners
from sense_ros.inference.windows import Windows, to_disparity
from sense_ros.settings import PRESETS, Settings

SIDES = st.integers(1, 2500)


@given(SIDES, SIDES, st.sampled_from(list(PRESETS)))
def test_windows_cover_the_frame_and_their_shares_sum_to_one(height, width, preset):
    settings = Settings.of({"preset": preset})
    windows = Windows.plan(height, width, settings, 352, 16)
    total = torch.zeros(windows.frame[0] // 4, windows.frame[1] // 4)
    for index, share in enumerate(windows.shares(4, torch.device("cpu"))):
        windows.view(total, index, 4).add_(share[0])
    torch.testing.assert_close(total, torch.ones_like(total))
    if preset == "paper":
        assert windows.shape == (352, 352)
    else:
        assert max(windows.shape) <= settings.window
        assert windows.frame[0] * windows.frame[1] <= 256 * settings.max_tokens


@given(
    st.integers(1, 7), st.tuples(*[st.integers(1, 12)] * 2), st.tuples(*[st.integers(1, 50)] * 2), st.integers(0, 999)
)
def test_winners_equal_upsampling_every_query(queries, coarse, size, seed):
    logits = 3 * torch.randn(queries, *coarse, generator=torch.Generator().manual_seed(seed))
    label, value = winners(logits, size)
    whole = F.interpolate(logits[None], size, mode="bilinear")[0]
    torch.testing.assert_close(value, whole.amax(0), atol=1e-3, rtol=0)
    torch.testing.assert_close(whole.gather(0, label.long()[None])[0], whole.amax(0), atol=1e-3, rtol=0)
    assert set(logits.argmax(0).flatten().tolist()) <= set(contenders(logits).tolist())


def test_disparity_is_rescaled_with_the_image():
    disparity = torch.tensor([[torch.nan, 8.0]]).repeat_interleave(32, 1).expand(8, -1)
    assert to_disparity(disparity, (2, 16), torch.device("cpu")).unique().tolist() == [0, 2]


def test_disparity_keeps_a_thin_thing_that_colour_alone_erases():
    logits, pixels, disparity = (
        torch.full((1, 16, 16), -2.0),
        torch.full((1, 3, 64, 64), 0.5),
        torch.full((1, 1, 64, 64), 5.0),
    )
    logits[..., 8], disparity[..., 32:36] = 2.0, 20.0
    assert (refine_by_affinity(logits, pixels) < 0).all()
    assert torch.equal(refine_by_affinity(logits, pixels), refine_by_affinity(logits, pixels, 0 * disparity))
    assert torch.equal(refine_by_affinity(logits, pixels, disparity) > 0, logits > 0)
