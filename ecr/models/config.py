"""A model's shape and thresholds."""

from pydantic import Field, PositiveInt

from ecr.settings import Settings
from ecr.text.pieces import LONGEST_WORD


class EncoderSource(Settings):
    name: str
    """A BERT or RoBERTa model on the Hugging Face hub, or a folder that holds one."""
    revision: str | None = None


class Thresholds(Settings):
    """They can change after training, which itself reads only `argument` and `shortlist`."""

    trigger: float = Field(0.5, gt=0, lt=1)
    argument: float = Field(0.5, gt=0, lt=1)
    shortlist: float = -2.5
    """A pair whose cheap score is lower is not scored in full."""
    link: float = 0.0
    cheap_weight: float = Field(0.25, ge=0, le=1)
    """The cheap score's share in a pair's final score."""


class ModelConfig(Settings):
    encoder: EncoderSource
    window: int = Field(126, ge=LONGEST_WORD, le=510)
    """The most pieces that are encoded together, besides the two markers."""
    core_layers: PositiveInt | None = None
    """How many of the encoder's layers read a core sentence. None means all."""
    width: PositiveInt = 256
    candidates: PositiveInt = 8
    """The most antecedents of a mention that are scored in full."""
    lookback: PositiveInt = 1024
    """How many earlier mentions are considered as antecedents."""
    dropout: float = Field(0.2, ge=0, lt=1)
    encoder_dropout: float = Field(0.1, ge=0, lt=1)
    thresholds: Thresholds = Thresholds()
