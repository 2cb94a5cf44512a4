"""The shape of a SENSE head. The defaults are the paper's model; checkpoints store every field."""

from typing import ClassVar, Literal

from pydantic import Field, model_validator

from sense_ros.models.shared.head import HeadConfig


class SenseConfig(HeadConfig):
    model: ClassVar[str] = "sense"

    fusion: Literal["sief", "concat", "none"] = "sief"
    sf: int = Field(16, ge=1, le=256)

    width: int = Field(64, ge=8, le=512)
    heads: int = Field(4, ge=1, le=16)
    feed_forward: int = Field(2048, ge=8, le=4096)
    pre_norm: bool = False
    mixer: Literal["attention", "convolution"] = "attention"
    film_text: Literal["plain", "prompted"] = "plain"

    # The strides at which SDAF gates: 16 is the token grid. With none, `upsampler` takes SDAF's place.
    sdaf_scales: tuple[Literal[1, 4, 16], ...] = (16, 1)
    sdaf_width: int = Field(64, ge=1, le=256)
    upsampler: Literal["refined", "linear"] = "refined"

    # Whether tokens are grouped into parts and wholes, which are what the prior names.
    grouped: bool = False
    # Added to the prior's term: it moves the point at which the confidence is one half.
    prior_bias: float = Field(0.0, ge=-10, le=10)
    # The width of the network that corrects the prior once for all queries; 0 leaves it out.
    adapter_width: int = Field(0, ge=0, le=512, multiple_of=32)
    # The width of the path from the image's own pixels to the upsampling; 0 leaves it out.
    detail_width: int = Field(0, ge=0, le=128)
    # The cosines to the nearest trained word between which the head goes from reading only the prior's maps to
    # also using what it learnt of the word itself. With none, every word counts as trained.
    familiarity: tuple[float, float] | None = None
    # At inference, a new word's logit falls by the second number for each unit by which its log-odds against the
    # trained words lie below minus the first.
    veto: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> "SenseConfig":
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if any(scale < self.stride for scale in self.sdaf_scales):
            raise ValueError("no SDAF scale can be finer than the stride")
        if self.adapter_width and not self.prior:
            raise ValueError("adapter_width needs the prior")
        if self.detail_width and not (self.adapter_width and self.stride == 4):
            raise ValueError("detail_width needs an adapter and a stride of 4")
        if self.familiarity and not (self.adapter_width and self.familiarity[0] < self.familiarity[1]):
            raise ValueError("familiarity needs an adapter, and two rising cosines")
        if self.grouped and (self.veto or not self.detail_width):
            raise ValueError("grouped needs detail_width, and takes no veto")
        if self.veto and not self.familiarity:
            raise ValueError("veto needs familiarity")
        return self

    @property
    def reads_right(self) -> bool:
        return self.fusion != "none" and bool(self.residual_scale)

    @property
    def bytes_a_token(self) -> tuple[int, int]:
        folded = 12 * self.cell**2 * self.sdaf_width * bool(self.sdaf_scales)
        return folded, super().bytes_a_token[1] + 4 * (self.feed_forward + 8 * self.width)
