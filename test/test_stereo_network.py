"""The onnx matcher, on small networks with the inputs and outputs of the published ones."""

import numpy as np
import pytest
import torch
from stereo_scenes import KINDS, scene
from torch.nn import functional

from sense_ros.errors import SenseError
from sense_ros.settings import Settings
from sense_ros.stereo.resizing import resize_disparity
from sense_ros.stereo.rig import Rig

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")

MEAN, DEVIATION = (torch.tensor(values).view(3, 1, 1) for values in ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)))


class Exported(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def block_match(left, right):
    costs = torch.cat([(left - right.roll(shift, 3)).abs().mean(1, keepdim=True) for shift in range(20)], 1)
    return functional.avg_pool2d(costs, 7, 1, 3).argmin(1, keepdim=True).float()


def reveal(left, right):
    """From views in 0..1, a "disparity" that shows what the network was given."""
    return 10 + 8 * left[:, :1] + 2 * right[:, -1:]


def export(path, function, shapes, names=("left", "right"), free=False, input_range=None, dtype=torch.float32):
    names = list(names[: len(shapes)])
    axes = {name: {2: "height", 3: "width"} for name in names} if free else None
    examples = tuple(torch.zeros(shape, dtype=dtype) for shape in shapes)
    torch.onnx.export(Exported(function), examples, path, input_names=names, dynamic_axes=axes, dynamo=False)
    if input_range:
        model = onnx.load(path)
        onnx.helper.set_model_props(model, {"input_range": input_range})
        onnx.save(model, path)
    return path


def rig(path):
    return Rig(Settings.of({"matcher": "onnx", "matcher_model": path, "matcher_width": 200, "threads": 1}), "cpu")


PAIR = [(1, 3, 60, 100)] * 2
CONVENTIONS = {
    "hitnet": (lambda x: reveal(x[:, :3], x[:, 3:]).permute(0, 2, 3, 1), [(1, 6, 60, 100)], {}),
    "channels last": (lambda x: reveal(*x.permute(0, 3, 1, 2).split(3, 1)), [(1, 60, 100, 6)], {}),
    "mobilestereonet": (lambda a, b: reveal(a * DEVIATION + MEAN, b * DEVIATION + MEAN)[:, 0], PAIR, {}),
    "igev": (lambda a, b: reveal(a / 255.0, b / 255.0), PAIR, {"free": True}),
    "stacked raft": (lambda x: -reveal(x[:, :3] / 255.0, x[:, 3:] / 255.0), [(1, 6, 60, 100)], {}),
    "right first": (lambda b, a: reveal(a / 255.0, b / 255.0), PAIR, {"names": ("right", "left")}),
    "stated range": (lambda a, b: reveal((a + 1) / 2, (b + 1) / 2), PAIR, {"input_range": "-1..1"}),
    "bytes": (lambda a, b: reveal(a.float() / 5 / 51, b.float() / 5 / 51), PAIR, {"dtype": torch.uint8}),
    "half-size output": (lambda a, b: reveal(a / 255.0, b / 255.0)[..., ::2, ::2] / 2, PAIR, {"free": True}),
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_each_convention_gets_the_pixels_it_expects(tmp_path, convention):
    function, shapes, options = CONVENTIONS[convention]
    left, right = (torch.tensor(rgb, dtype=torch.uint8).repeat(60, 100, 1) for rgb in ((204, 9, 30), (70, 9, 102)))
    found = rig(export(tmp_path / "net.onnx", function, shapes, **options)).matcher(left, right, 20)
    np.testing.assert_allclose(
        resize_disparity(found, (60, 100)), np.full((60, 100), 10 + 8 * 0.8 + 2 * 0.4), rtol=1e-4
    )


@pytest.mark.parametrize(
    ("function", "shapes", "free"),
    [(lambda x: block_match(x[:, :1], x[:, 1:]), [(1, 2, 160, 192)], False), (block_match, PAIR, True)],
    ids=["fixed size, grey", "free size"],
)
def test_a_network_matches_a_real_pair(tmp_path, motorcycle, function, shapes, free):
    left, right, truth = motorcycle
    path = export(tmp_path / "net.onnx", function, shapes, free=free)
    found = rig(path).match(torch.from_numpy(left), torch.from_numpy(right)).disparity.numpy()
    assert np.nanmedian(np.abs(found - truth)[np.isfinite(truth)]) < 2


def test_a_networks_wrong_answers_are_not_published(tmp_path):
    net, published, wrong = rig(export(tmp_path / "net.onnx", block_match, PAIR, free=True)), 0, 0
    for seed, kind in enumerate(KINDS):
        shot = scene(kind, seed)
        found = net.match(torch.from_numpy(shot.left), torch.from_numpy(shot.right)).disparity.numpy()
        step = found.shape[1] / 200  # this network answers in whole pixels
        published += np.isfinite(found).sum()
        wrong += (np.abs(shot.truth - found) > 0.25 * found + step).sum()
    assert published > 2e5 and wrong < 0.01 * published


def test_an_unusable_file_is_refused_at_once(tmp_path):
    (tmp_path / "text.onnx").write_text("not a network")
    for path, cause in (
        (tmp_path / "absent.onnx", "there is no file"),
        (tmp_path / "text.onnx", "cannot load"),
        (export(tmp_path / "mono.onnx", torch.relu, PAIR[:1]), "not a stereo network"),
        (export(tmp_path / "range.onnx", reveal, PAIR, input_range="0..2"), "must be one of"),
    ):
        with pytest.raises(SenseError, match=cause):
            rig(path)


def test_an_output_that_is_no_disparity_map_is_refused(tmp_path):
    view = torch.zeros((60, 100, 3), dtype=torch.uint8)
    with pytest.raises(SenseError, match="not one disparity map"):
        rig(export(tmp_path / "net.onnx", torch.add, PAIR)).match(view, view)
