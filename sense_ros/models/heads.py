"""The models by name."""

from torch import Tensor

from sense_ros.models.devlmatch.config import DevlConfig
from sense_ros.models.devlmatch.zegclip import ZegClip
from sense_ros.models.devlmatch.zegformer import ZegFormer
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.sense.grouped import GroupedHead
from sense_ros.models.sense.head import SenseHead
from sense_ros.models.sense.residual import ResidualHead
from sense_ros.models.shared.head import Head, HeadConfig

CONFIGS: dict[str, type[HeadConfig]] = {config.model: config for config in (SenseConfig, DevlConfig)}


def build_head(config: HeadConfig, background: Tensor | None) -> Head:
    if isinstance(config, DevlConfig):
        return (ZegClip if config.base == "zegclip" else ZegFormer)(config, background)
    assert isinstance(config, SenseConfig)
    return (GroupedHead if config.grouped else ResidualHead if config.prior else SenseHead)(config, background)
