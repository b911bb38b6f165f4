"""A model's shape and thresholds."""

from typing import ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from ecr.event_types import ACE_SUBTYPES
from ecr.kinds import DEFAULT_KIND
from ecr.settings import Settings, optional
from ecr.text.pieces import LONGEST_WORD


class EncoderSource(Settings):
    name: str
    """A BERT or RoBERTa model on the Hugging Face hub, or a folder that holds one."""
    revision: str | None = None


class Thresholds(Settings):
    """They can change after training, which itself reads only `argument` and `shortlist`."""

    trigger: float = Field(0.5, gt=0, lt=1)
    argument: float = Field(0.5, gt=0, lt=1)
    no_type: float = optional(0.0)
    """How far, in logits, having no type must lead the best type."""
    shortlist: float = -2.5
    """A pair whose cheap score is lower is not scored in full."""
    link: float = 0.0
    cheap_weight: float = Field(0.25, ge=0, le=1)
    """The cheap score's share in a pair's final score."""


class Adapters(Settings):
    rank: PositiveInt
    frozen_layers: NonNegativeInt = 0
    """How many of the lowest layers learn nothing, which shortens the backward pass."""


View = Literal["core", "context", "gated"]
"""A mention's vector in its core sentence, in its article, or the latter through the gate."""


class ResolverParts(Settings):
    views: tuple[View, ...] = Field(("core", "gated"), min_length=1)
    features: bool = True
    shortlist: bool = True
    """Without it, a mention's candidates are all the earlier ones of its type, as in the paper."""


class BaseConfig(Settings):
    """What every kind of model has."""

    takes_own_types: ClassVar[bool] = False
    kind: str = optional(DEFAULT_KIND)
    encoder: EncoderSource


class ModelConfig(BaseConfig):
    """The gated resolver's. The order of its keys is part of a model's fingerprint."""

    takes_own_types: ClassVar[bool] = True
    adapters: Adapters | None = optional(None)
    """None trains the encoder's own matrices."""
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
    resolver: ResolverParts = optional(ResolverParts())
    types: tuple[str, ...] = optional(ACE_SUBTYPES)
    """Those that the model learns."""

    @property
    def most_candidates(self) -> int:
        return self.candidates if self.resolver.shortlist else self.lookback
