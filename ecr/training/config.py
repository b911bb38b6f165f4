"""What a training config file holds."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from ecr.errors import UserError
from ecr.kinds import kind_of
from ecr.models.config import ModelConfig
from ecr.models.folder import read_card
from ecr.settings import Settings, first_problem, optional, read_yaml


class Source(Settings):
    corpus: str
    split: Literal["train", "dev"] = "train"
    share: PositiveFloat = 1.0
    """How many times an epoch passes over the corpus."""
    dialect: tuple[Literal["triggers", "arguments"], ...] = ()
    """Where the corpus's conventions differ from those that the model should follow."""
    first: PositiveInt | None = optional(None)
    """Use only this many of its documents."""
    teacher: str | None = optional(None)
    """A model that labels what the corpus does not."""


class LossWeights(Settings):
    triggers: float = 1.0
    types: float = 0.5
    arguments: float = 0.25
    cheap_pairs: float = 1.0
    pairs: float = 1.0


class BaseTraining(Settings):
    """What every kind of model has. Each narrows `model`, and `loss_weights` to the names of its losses."""

    model: Any
    loss_weights: Any
    start_from: str | None = None
    """A model to fine-tune. It supplies `model`."""
    licence: str
    train: tuple[Source, ...] = Field(min_length=1)
    dev: tuple[str, ...] = ()
    """Corpora whose dev split is scored at each checkpoint."""
    epochs: PositiveInt
    batch_characters: PositiveInt = 5000
    """The size of a step's batch, over all workers."""
    batch_articles: PositiveInt | None = optional(None)
    """If given, it decides the size instead."""
    learning_rate: PositiveFloat = 1e-3
    weight_decay: float = Field(0.01, ge=0)
    warmup: float = Field(0.05, ge=0, le=1)
    checkpoint_steps: PositiveInt = 500
    seed: int = Field(0, ge=0)

    def on_card(self, steps: int) -> dict[str, Any]:
        """What a model's card says of its training."""
        return self.model_dump(mode="json", exclude={"model", "licence"}) | {"steps": steps}


class TrainingConfig(BaseTraining):
    """The gated resolver's."""

    model: ModelConfig
    encoder_learning_rate: PositiveFloat = 1e-4
    piece_dropout: float = Field(0.0, ge=0, lt=1)
    """The share of pieces that are replaced by others of their batch, so that the model leans on context."""
    pairs_per_mention: PositiveFloat = 1.5
    """How many of the cheap score's best pairs the full scorer learns from."""
    loss_weights: LossWeights = LossWeights()


def read_training_config(path: Path, overrides: Sequence[Path] = ()) -> BaseTraining:
    """Each override replaces the keys that it names."""
    keys = reduce(_merged, map(read_yaml, [path, *overrides]))
    place = " with ".join(map(str, [path, *overrides]))
    if isinstance(keys, dict) and keys.get("start_from"):
        if "model" in keys:
            raise UserError(f"{place}: give model or start_from, not both")
        keys["model"] = read_card(str(keys["start_from"])).config
    training: type[BaseTraining] = kind_of(keys.get("model") if isinstance(keys, dict) else None).load("training")
    try:
        return training.model_validate(keys)
    except ValidationError as error:
        raise UserError(f"{place}: {first_problem(error)}") from None


def _merged(base: Any, override: Any) -> Any:
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {key: _merged(base.get(key), value) for key, value in override.items()}
    return override
