"""A training run's config file."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from sense_ros.files import read_yaml
from sense_ros.models.devlmatch.config import DevlConfig
from sense_ros.models.sense.config import SenseConfig
from sense_ros.schema import Schema
from sense_ros.settings import DEVICE, Precision

Side = Annotated[int, Field(ge=64, le=1024, multiple_of=16)]


class Source(Schema):
    format: str = Field("auto", exclude=True)  # not compared on resuming, since runs have stored the old default
    root: Path
    split: str | None = None
    weight: float = Field(1.0, gt=0)
    rename: dict[str, str] = Field(default_factory=dict)
    zoomed_views: float = Field(0.5, ge=0, le=64)
    # Whether the backbone names the unnamed segments.
    name_segments: bool = False
    # SAM adds objects and parts to this share of the frames, and to all that hold one of these classes.
    propose_share: float = Field(0.0, ge=0, le=1)
    propose_with: tuple[str, ...] = ()

    @property
    def model_labelled(self) -> bool:
        return bool(self.name_segments or self.propose_share or self.propose_with)


class Matching(Schema):
    """DeVLMatch's two modules. The defaults are the paper's."""

    graphs: str = "cocostuff"
    setting: Literal["inductive", "transductive"] = "inductive"
    alpha: float = Field(2.0, ge=0)
    beta: float = Field(2.0, ge=0)
    k: int = Field(3, ge=2, le=64)
    nodes: int = Field(10, ge=1, le=128)
    spatial_with: Literal["parts", "states"] = "parts"
    channel_with: Literal["parts", "states"] = "states"
    quality: Literal["ranked", "uniform", "random"] = "ranked"
    sinkhorn: bool = True


class Recipe(Schema):
    data: tuple[Source, ...] = Field(min_length=1)
    output: Path = Path("runs/sense")
    init: str = ""
    model: SenseConfig | DevlConfig = SenseConfig()
    matching: Matching = Matching()
    unseen: tuple[str, ...] = ()
    device: str = Field("auto", pattern=DEVICE)
    encoder_precision: Precision = "auto"
    seed: int = Field(0, ge=0)

    right_scale: float = Field(0.5, ge=0, le=1)
    drop_right: float = Field(0.5, ge=0, le=1)
    drop_disparity: float = Field(0.3, ge=0, le=1)

    crop: Side = 320
    # With these heights and widths, each step cuts new crops and runs the backbone, which suits a GPU.
    fresh_crops: tuple[tuple[Side, Side], ...] = ()
    spoil_share: float = Field(0.0, ge=0, le=1)
    workers: int = Field(0, ge=0, le=256)
    queries: int = Field(6, ge=1, le=64)
    negative_share: float = Field(0.33, ge=0, lt=1)
    lexicon: bool = True
    held_out: tuple[str, ...] = ()
    familiar_from: int = Field(1, ge=1)
    forget_share: float = Field(0.3, ge=0, le=1)

    steps: int = Field(1000, ge=1)
    batch: int = Field(4, ge=1, le=4096)
    learning_rate: float = Field(1e-3, gt=0)
    final_learning_rate: float = Field(1e-5, ge=0)
    resnet_rate_share: float = Field(0.1, ge=0, le=1)
    warmup: float = Field(0.05, ge=0, lt=1)
    weight_decay: float = Field(0.05, ge=0)
    bce_weight: float = Field(2.0, ge=0)
    dice_weight: float = Field(1.0, ge=0)
    vocabulary_weight: float = Field(1.0, ge=0)
    ranking_weight: float = Field(0.3, ge=0)
    peak_weight: float = Field(0.0, ge=0)
    grouping_weight: float = Field(1.0, ge=0)
    average: float = Field(0.995, ge=0, lt=1)

    validation_share: float = Field(0.1, gt=0, le=0.5)
    validate_every: int = Field(500, ge=1)
    save_every: int = Field(100, ge=1)

    @field_validator("model", mode="before")
    @classmethod
    def _by_base(cls, fields: Any) -> Any:
        """Only DeVLMatch has a base."""
        if not isinstance(fields, dict):
            return fields
        has_base = "base" in (str(name).strip().lower() for name in fields)
        return (DevlConfig if has_base else SenseConfig).model_validate(fields)

    @model_validator(mode="after")
    def _consistent(self) -> "Recipe":
        if self.init and "model" in self.model_fields_set:
            raise ValueError("init brings its own model; leave one of the two out")
        if self.spoil_share and not self.fresh_crops:
            raise ValueError("spoil_share needs fresh_crops")
        return self

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        return cls.checked(read_yaml(path), path)
