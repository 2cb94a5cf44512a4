import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

from sense_ros import Segmenter, SenseError
from sense_ros.cli.main import main
from sense_ros.evaluation.bench import agreement
from sense_ros.inference.affinity import refine_by_affinity
from sense_ros.inference.engines import graphs
from sense_ros.inference.engines.choice import PACKAGES, choose, lacking
from sense_ros.inference.engines.engine import Engine
from sense_ros.inference.engines.graphs import HEAD_INPUTS, HeadGraph
from sense_ros.inference.engines.onnx_runtime import tensorrt_options
from sense_ros.inference.windows import to_pixels
from sense_ros.models.loading import load_model
from sense_ros.models.sense.config import SenseConfig
from sense_ros.settings import Settings

if needed := lacking(PACKAGES["onnxruntime"]) or lacking(PACKAGES["openvino"]):
    pytest.skip(f"needs {needed}", allow_module_level=True)

import onnxruntime

QUERIES = "motorcycle, floor, bench, cardboard box"


@pytest.mark.parametrize("engine", ["torch", "openvino", "onnxruntime"])
def test_each_engine_labels_as_plain_float32_does(motorcycle, engine):
    # int8 moves the pixels that lie near the threshold, and more so on processors without VNNI.
    least = 0.97 if engine == "torch" else 0.93
    segmenter = Segmenter(engine=engine, preset="fast", queries=QUERIES)
    first = segmenter.segment(*motorcycle[:2])
    assert agreement(segmenter, motorcycle[:2]) > least
    assert np.array_equal(segmenter.segment(*motorcycle[:2]).confidence, first.confidence)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_labels_as_the_cpu_does_once_captured(motorcycle):
    segmenter = Segmenter(device="cuda", queries=QUERIES)
    for _ in range(2):
        segmenter.segment(*motorcycle[:2])
    assert agreement(segmenter, motorcycle[:2]) > 0.99


@torch.no_grad()
@pytest.mark.parametrize("name", ["sense", "devlmatch"])
def test_what_cuda_captures_never_touches_the_host(name):
    # A tensor on the meta device has no values to read back, and mixes with none on the CPU.
    model = load_model("default", name).to(torch.device("meta"))
    pixels, text = torch.empty(2, 3, 64, 96, device="meta"), torch.empty(3, 2, 512, device="meta")
    features = model.encoder(pixels)
    fused = model.head.fuse(features, features[:3], pixels[:, :1])
    logits = HeadGraph(model.head)(pixels, pixels[:, :1], text, *fused)
    assert refine_by_affinity(logits[0], pixels[:1], pixels[:1, :1]).shape == (3, 16, 24)


@torch.no_grad()
@pytest.mark.parametrize("name", ["sense", "devlmatch"])
def test_the_export_equals_torch_for_any_size_and_any_queries(tmp_path, motorcycle, name):
    assert main(["export", "--model", name, "-o", str(tmp_path)]) == 0
    model = load_model("default", name)
    encoder, head = (onnxruntime.InferenceSession(tmp_path / f"{name}.onnx") for name in ("encoder", "head"))
    for size, phrases in (((96, 160), ["motorcycle"]), ((208, 64), QUERIES.split(", "))):
        pixels, disparity, text = (
            to_pixels(torch.tensor(motorcycle[0]), size),
            30 * torch.rand(1, 1, *size),
            model.text(phrases),
        )
        arrays = [pixels.numpy(), disparity.numpy(), text.numpy(), *encoder.run(None, {"pixels": pixels.numpy()})]
        (logits,) = head.run(None, dict(zip(HEAD_INPUTS, arrays, strict=True)))
        np.testing.assert_allclose(
            logits, HeadGraph(model.head)(pixels, disparity, text, *model.encoder(pixels)), atol=0.02
        )


def test_torch_serves_while_the_engine_builds(tmp_path, monkeypatch, motorcycle, caplog):
    monkeypatch.setenv("SENSE_ROS_CACHE", str(tmp_path))
    caplog.set_level("INFO", "sense_ros")
    segmenter = Segmenter(engine="openvino", preset="fast", queries="motorcycle")
    monkeypatch.setattr(Engine, "background", True)
    meanwhile = segmenter.segment(motorcycle[0]).mask
    assert "torch serves meanwhile" in caplog.text
    assert segmenter.description.startswith("torch in") and "openvino is being built" in segmenter.description
    for _ in range(600):
        if "is ready" in caplog.text or "could not" in caplog.text:
            break
        time.sleep(0.5)
    assert "is ready" in caplog.text and list(tmp_path.glob("engines/encoder*.onnx"))
    assert meanwhile.any() and (segmenter.segment(motorcycle[0]).mask == meanwhile).mean() > 0.98
    assert segmenter.description == "openvino in int8 on cpu"


def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch, motorcycle, caplog):
    def confidence():
        segmenter = Segmenter(engine="openvino", preset="fast", queries="motorcycle", max_tokens=64)
        return segmenter.segment(motorcycle[0]).confidence

    def spoil(pattern):
        (path,) = tmp_path.glob(pattern)
        content = bytearray(path.read_bytes())
        content[len(content) // 2 : len(content) // 2 + 2_000_000] = bytes(2_000_000)  # weights: the file still loads
        path.unlink()
        path.write_bytes(content)
        caplog.clear()

    graph = graphs.export_to_cache(load_model("default"), "encoder-int8")
    shutil.copytree(
        graph.parent, tmp_path / "engines", ignore=lambda _, names: [n for n in names if graph.stem not in n]
    )
    monkeypatch.setenv("SENSE_ROS_CACHE", str(tmp_path))
    caplog.clear()
    expected = confidence()
    assert np.array_equal(confidence(), expected) and "damaged" not in caplog.text
    for pattern in ("engines/openvino/*/*.blob", "engines/*.onnx"):
        spoil(pattern)
        assert np.array_equal(confidence(), expected) and "damaged" in caplog.text


def test_an_engine_that_cannot_be_built_is_not_named_as_running(tmp_path, monkeypatch, motorcycle):
    segmenter = Segmenter(engine="openvino", preset="fast", queries="motorcycle")
    (tmp_path / "engines").write_text("a file where the folder belongs")
    monkeypatch.setenv("SENSE_ROS_CACHE", str(tmp_path))
    monkeypatch.setattr(Engine, "background", True)
    for _ in range(60):
        assert segmenter.segment(motorcycle[0]).mask.any()
        if faults := segmenter.setup.network.engine.faults:
            break
    assert "could not be built" in faults[0]
    assert segmenter.description.startswith("torch in") and "openvino has failed" in segmenter.description


def test_openvino_loads_no_telemetry():
    script = """
import sys, numpy, sense_ros
sense_ros.Segmenter(engine="openvino", max_tokens=16).segment(numpy.zeros((64, 64, 3), "uint8"), None, "car")
print("openvino" in sys.modules, "openvino_telemetry" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == [
        "True",
        "False",
    ]


def test_one_tensorrt_engine_serves_every_number_of_queries(tmp_path):
    one, many, wider = (
        tensorrt_options(
            tmp_path / "head.onnx", {"pixels": (2, 3, 64, width), "text": (queries, 2, 512)}, 32, half=True
        )
        for width, queries in ((64, 1), (64, 19), (96, 1))
    )
    assert one == many
    assert one["trt_profile_max_shapes"] == "pixels:2x3x64x64,text:32x2x512"
    assert one["trt_engine_cache_path"] != wider["trt_engine_cache_path"]


def test_a_torch_or_runtime_too_old_for_the_graphs_is_passed_over(monkeypatch):
    def chosen(**settings):
        return choose(Settings.of(settings), torch.device("cpu"), SenseConfig())[0]

    monkeypatch.setattr(torch, "__version__", "2.8.0a0+5228986c39.nv25.6")
    monkeypatch.setattr(onnxruntime, "__version__", "1.12.1")
    assert chosen() == "openvino"
    with pytest.raises(SenseError, match=r"needs onnxruntime 1\.20 or later"):
        chosen(engine="onnxruntime")
    monkeypatch.setattr(torch, "__version__", "2.6.0")
    assert chosen() == "torch"


def test_an_impossible_engine_is_refused():
    for settings, cause in (
        ({"engine": "tensorrt"}, "does not run"),
        ({"engine": "torch", "precision": "int8"}, "has no int8"),
    ):
        with pytest.raises(SenseError, match=cause):
            Segmenter(device="cpu", **settings)


def test_bench_reports_both_sides(tmp_path):
    pytest.importorskip("transformers")
    small = "--size 128 128 -n 2 --frames 2 --presets fast --engine torch --device cpu".split()  # noqa: SIM905
    assert main(["bench", *small, "-o", str(tmp_path / "bench.json")]) == 0
    rows = json.loads((tmp_path / "bench.json").read_text())["contenders"]
    assert rows["fast"]["times_faster"] == rows["CLIPSeg"]["median_ms"] / rows["fast"]["median_ms"]
    assert {"encode", "match", "decode", "refine"} <= rows["fast"]["stages_ms"].keys()
