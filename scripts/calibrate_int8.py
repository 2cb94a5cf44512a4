"""Rewrite the activation ranges of the int8 encoder under some weights: calibrate_int8.py WEIGHTS IMAGE..."""

import sys
from pathlib import Path

import torch

from sense_ros.camera.image_files import read_rgb
from sense_ros.inference.windows import to_pixels
from sense_ros.models.checkpoint import save_tensors
from sense_ros.models.int8 import measure_ranges, ranges_path
from sense_ros.models.loading import load_model

model = load_model(sys.argv[1])
images = (to_pixels(torch.tensor(read_rgb(Path(name))), (256, 352)) for name in sys.argv[2:])
save_tensors(ranges_path(model.head.config.backbone), measure_ranges(model.encoder, images))
