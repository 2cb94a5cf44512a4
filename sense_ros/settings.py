"""The one definition behind Segmenter's keywords, the ROS parameters and the command-line flags.

Users see flat names, and each layer takes its own group.
"""

import os
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from sense_ros.schema import Schema

FROM_PRESET = "preset"
DEVICE = r"^(auto|cpu|cuda(:\d+)?)$"
Precision = Literal["auto", "float32", "half", "int8"]
PRESETS: dict[str, dict[str, Any]] = {
    "default": {"resolution": 352, "max_tokens": 1650, "window": 352, "overlap": 16, "overview": 224, "looks": 3,
                "right_scale": 0.0, "refine": "affinity", "matcher_width": 640, "precision": "auto"},
    "fast": {"resolution": 256, "max_tokens": 560, "window": 400, "overlap": 16, "overview": 0, "looks": 1,
             "right_scale": 0.0, "refine": "affinity", "matcher_width": 416, "precision": "auto"},
    "paper": {"resolution": 0, "max_tokens": 0, "window": 0, "overlap": 112, "overview": 0, "looks": 0,
              "right_scale": 1.0, "refine": "densecrf", "matcher_width": 0, "precision": "float32"},
}  # fmt: skip
PRESET_SETTINGS = frozenset(PRESETS["default"])


class _Task(Schema):
    preset: Literal["default", "fast", "paper"] = Field("default", description="The balance of speed and accuracy.")
    queries: str | tuple[str, ...] | dict[str, Any] = Field(
        "", description="What to look for: words split by commas, a JSON list or object, or a vocabulary file."
    )


class _Threaded(Schema):
    threads: int = Field(0, ge=0, le=256, description="CPU threads for the network; 0 takes every core.")


class NetworkSettings(_Threaded):
    """All cameras share these. A change to one loads the model again, which takes seconds."""

    model: Literal["sense", "devlmatch"] = Field("sense", description="The architecture.")
    weights: str = Field(
        "default",
        min_length=1,
        description="default (the shipped head), prior (CLIP alone), clipseg, a checkpoint, or a CLIPSeg folder.",
    )
    device: str = Field("auto", pattern=DEVICE, description="auto, cpu, cuda or cuda:N.")
    engine: Literal["auto", "torch", "onnxruntime", "openvino", "tensorrt"] = Field(
        "auto", description="What runs the network; auto takes the fastest one installed."
    )
    precision: Precision = Field(
        description="The image encoder's arithmetic; half is float16 on CUDA and bfloat16 on a CPU."
    )


class WindowSettings(Schema):
    resolution: int = Field(ge=0, le=4096, description="Short side at which the network sees the image; 0 is native.")
    max_tokens: int = Field(
        ge=0, le=65536, description="Most 16x16 patches a frame, which lowers the resolution if need be; 0 is no cap."
    )
    window: int = Field(
        ge=0, le=1024, description="Longest side of a window in pixels; 0 takes the square that the weights name."
    )
    overlap: int = Field(ge=0, le=512, description="Least overlap of neighbouring windows in pixels.")
    overview: int = Field(
        ge=0,
        le=1024,
        description="Long side of an extra pass over a frame of several windows, for large things; 0 is none.",
    )
    looks: int = Field(
        ge=0,
        le=64,
        description="Most close-ups a frame, for weights that take a second look; the shipped ones take none.",
    )
    right_scale: float = Field(
        ge=0, le=1, description="Size at which the encoder sees the right view, relative to the left; 0 leaves it out."
    )
    memory_budget: int = Field(512, ge=16, le=65536, description="Megabytes for one batch of windows or queries.")


class RigSettings(_Threaded):
    matcher: Literal["auto", "sgbm", "census", "onnx", "disparity", "depth", "none"] = Field(
        "auto", description="Where disparity comes from; auto is sgbm on a CPU and census on CUDA."
    )
    matcher_model: str = Field("", description="The stereo network's file, for the onnx matcher.")
    matcher_width: int = Field(ge=0, le=4096, description="Wider images are shrunk to this to match; 0 is native.")
    max_disparity: int = Field(
        0, ge=0, le=1024, description="Largest disparity sought, in image pixels; 0 takes half the width."
    )
    rectify: bool = Field(False, description="Rectify raw images with the calibration.")
    baseline: float = Field(0.0, ge=0, le=10, description="Metres between the cameras; 0 takes the calibration's.")


class LabelSettings(Schema):
    threshold: float = Field(0.5, ge=0, le=1, description="Least confidence that gets a label; 0 labels every pixel.")
    refine: Literal["none", "affinity", "densecrf"] = Field(description="How masks are fitted to edges.")
    min_range: float = Field(0.0, ge=0, description="Metres; what is measured to be nearer gets no label.")
    max_range: float = Field(
        0.0, ge=0, description="Metres; what is measured to be farther gets no label. 0 is no limit."
    )
    max_age: float = Field(
        3.0, ge=0, le=3600, description="Most seconds for which a stream carries an answer on to later frames."
    )


class Settings(RigSettings, WindowSettings, NetworkSettings, LabelSettings, _Task):
    """A setting in PRESET_SETTINGS follows the preset when it is left out or given as "preset"."""

    @classmethod
    def of(cls, given: Mapping[str, Any], source: str = "") -> "Settings":
        """Validate what a user gave, over the preset that it names."""
        preset = PRESETS.get(str(given.get("preset", "default")).strip().lower(), PRESETS["default"])
        followed = {name for name in PRESET_SETTINGS if given.get(name) in (None, FROM_PRESET)}
        return cls.checked({**given, **{name: preset[name] for name in followed}}, source)

    @field_validator("weights", "matcher_model", "queries", mode="before")
    @classmethod
    def _paths_as_text(cls, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @field_validator("queries", mode="before")
    @classmethod
    def _queries_as_words(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("YAML read this word as true or false; put it in quotes")
        return value

    @field_validator("device", mode="before")
    @classmethod
    def _device_as_text(cls, value: Any) -> str:
        return str(value).lower()

    @model_validator(mode="after")
    def _consistent(self) -> "Settings":
        for name, least in (("resolution", 32), ("max_tokens", 16), ("window", 64), ("matcher_width", 64)):
            if 0 < getattr(self, name) < least:
                raise ValueError(f"{name} must be 0 or at least {least}")
        if self.window and 2 * self.overlap > self.window:
            raise ValueError(f"overlap ({self.overlap}) must be at most half the window ({self.window})")
        if self.max_range and self.min_range >= self.max_range:
            raise ValueError(f"min_range ({self.min_range}) must be below max_range ({self.max_range})")
        if self.matcher == "onnx" and not self.matcher_model:
            raise ValueError("the onnx matcher needs matcher_model, the path of the network")
        return self
