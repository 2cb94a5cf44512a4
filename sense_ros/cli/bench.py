import argparse
import importlib.util
import json
from pathlib import Path
from typing import Any

from sense_ros.cli.flags import add_settings, given_settings
from sense_ros.errors import SenseError
from sense_ros.files import write_text
from sense_ros.limits import MAX_PHRASES, check_image_size
from sense_ros.settings import PRESETS

EXAMPLE = "sense bench --kitti ~/data/kitti2015 -o bench.json"
LEAST_AGREEMENT = 0.99


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kitti", type=Path, metavar="DIR", help="time on KITTI 2015's pairs, not on the demo's pair")
    parser.add_argument(
        "--size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"), help="resize the pairs; the demo's becomes 1242 375"
    )
    parser.add_argument("-n", "--count", type=int, default=19, help="number of queries. Default: 19.")
    parser.add_argument("--frames", type=int, default=20, help="timed frames. Default: 20.")
    parser.add_argument("--presets", nargs="+", choices=PRESETS, default=["default", "fast"])
    parser.add_argument("--no-peer", action="store_true", help="leave CLIPSeg out, as when measuring memory")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the figures as JSON")
    add_settings(parser, without=("preset", "queries", "rectify", "baseline", "min_range", "max_range", "max_age"))


def run(arguments: argparse.Namespace) -> None:
    settings = given_settings(arguments)
    if not 1 <= arguments.count <= MAX_PHRASES or arguments.frames < 1:
        raise SenseError(f"--count must be from 1 to {MAX_PHRASES}, and --frames at least 1")
    if not all(map(importlib.util.find_spec, ("transformers", "skimage"))):
        raise SenseError('bench needs its extra: pip install ".[bench]"')
    pairs = _pairs(arguments)

    from sense_ros.evaluation.bench import bench, some_queries

    report = bench(
        pairs, some_queries(arguments.count), arguments.presets, settings, arguments.frames, not arguments.no_peer
    )
    _show(report)
    if arguments.output:
        write_text(arguments.output, json.dumps(report, indent=2))
    if any(row.get("agreement_with_cpu", 1) < LEAST_AGREEMENT for row in report["contenders"].values()):
        raise SenseError(f"the GPU's labels agree with the CPU's on less than {LEAST_AGREEMENT:.0%} of pixels")


def _pairs(arguments: argparse.Namespace) -> list[Any]:
    import cv2

    from sense_ros.camera.sample import sample_pair
    from sense_ros.datasets import open_dataset

    pairs: list[Any] = [sample_pair()]
    if arguments.kitti:
        frames = [frame for frame in open_dataset("kitti", arguments.kitti).frames if frame.right][: arguments.frames]
        if not frames:
            raise SenseError(f"{arguments.kitti} has no right views")
        pairs = [(sample.left, sample.right) for sample in (frame.load() for frame in frames)]
    if size := arguments.size or (None if arguments.kitti else (1242, 375)):
        check_image_size(size[1], size[0])
        pairs = [tuple(cv2.resize(view, size, interpolation=cv2.INTER_CUBIC) for view in pair) for pair in pairs]
    return pairs


def _show(report: dict[str, Any]) -> None:
    from sense_ros.cli.tables import print_table

    rows = report["contenders"]
    print(f"{report['size']}, {report['queries']} queries, {report['frames']} frames, on {report['hardware']}")
    stages = dict.fromkeys(stage for row in rows.values() for stage in row["stages_ms"])
    totals = {"median_ms": "median, ms", "p95_ms": "95th percentile, ms", "times_faster": "times faster than CLIPSeg"}
    streamed = {"push_ms": "push and read label, ms", "pushes_a_segment": "pushes to a segment"}
    print_table(
        ["", *rows],
        *(
            [(title, *(row.get(key) for row in rows.values())) for key, title in part.items()]
            for part in (totals, streamed)
        ),
        [(f"{stage}, ms", *(row["stages_ms"].get(stage) for row in rows.values())) for stage in stages],
    )
    for name, row in rows.items():
        agreement = f"; {row['agreement_with_cpu']:.2%} of labels as on the CPU" if "agreement_with_cpu" in row else ""
        print(f"{name}: {row['runs_on']}{agreement}")
    on_gpu = f", and {report['peak_gpu_memory_mb']:.0f} MB on the GPU" if "peak_gpu_memory_mb" in report else ""
    print(f"peak memory of the whole run: {report['peak_memory_mb']:.0f} MB{on_gpu}")
