"""A file that has changed is read again when its setting is given again."""

import numpy as np
import pytest
import torch

from sense_ros import Segmenter, SenseError
from sense_ros.models.checkpoint import load_head, save_head
from sense_ros.models.loading import shipped_head


def test_new_weights_at_the_same_path(tmp_path, motorcycle):
    head, path = load_head(shipped_head("sense")), tmp_path / "mine.safetensors"
    save_head(path, head)
    segmenter = Segmenter(weights=path, preset="fast", engine="torch", resolution=64, queries="motorcycle")
    network, before = segmenter.setup.network, segmenter.segment(motorcycle[0]).confidence
    segmenter.configure(weights=path)
    assert segmenter.setup.network is network

    path.write_bytes(b"half a file")
    segmenter.configure(threshold=0.4)
    with pytest.raises(SenseError, match="not a readable"):
        segmenter.configure(weights=path)
    path.unlink()
    with pytest.raises(SenseError, match="does not exist"):
        segmenter.configure(weights=path)
    assert np.array_equal(segmenter.segment(motorcycle[0]).confidence, before)

    with torch.no_grad():
        for weight in head.parameters():
            weight.mul_(0.5)
    save_head(path, head)
    with segmenter.stream(latency=0) as stream:
        segmenter.configure(weights=path)
        assert not np.allclose(stream.push(motorcycle[0], stamp=0).confidence, before, atol=0.01)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_new_stereo_network_at_the_same_path(tmp_path, segmenter):
    from test_stereo_network import PAIR, export, reveal

    path = export(tmp_path / "stereo.onnx", reveal, PAIR)
    segmenter.configure(matcher="onnx", matcher_model=path)
    with segmenter.stream("floor", matcher_width=200) as stream:
        before = segmenter.setup.rig, stream.plan.setup.rig
        segmenter.configure(matcher_model=path)
        assert (segmenter.setup.rig, stream.plan.setup.rig) == before
        export(path, lambda left, right: reveal(left, right) + 1, PAIR)
        segmenter.configure(matcher_model=path)
        assert not {segmenter.setup.rig, stream.plan.setup.rig} & set(before)
