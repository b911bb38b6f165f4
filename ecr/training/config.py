"""What a training config file holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import yaml
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from ecr.document import Document
from ecr.errors import UserError
from ecr.models.config import ModelConfig
from ecr.models.folder import EncoderFiles, ModelFiles, read_card
from ecr.settings import Settings, first_problem


class Source(Settings):
    corpus: str
    split: Literal["train", "dev"] = "train"
    share: PositiveFloat = 1.0
    """How many times an epoch passes over the corpus."""
    dialect: tuple[Literal["triggers", "arguments"], ...] = ()
    """Where the corpus's conventions differ from those that the model should follow."""


class LossWeights(Settings):
    triggers: float = 1.0
    types: float = 0.5
    arguments: float = 0.25
    cheap_pairs: float = 1.0
    pairs: float = 1.0


class TrainingConfig(Settings):
    model: ModelConfig
    start_from: str | None = None
    """A model to fine-tune. It supplies `model`."""
    licence: str
    train: tuple[Source, ...] = Field(min_length=1)
    dev: tuple[str, ...] = ()
    """Corpora whose dev split is scored at each checkpoint."""
    epochs: PositiveInt
    batch_characters: PositiveInt = 5000
    """The size of a step's batch, over all workers."""
    encoder_learning_rate: PositiveFloat = 1e-4
    learning_rate: PositiveFloat = 1e-3
    weight_decay: float = Field(0.01, ge=0)
    warmup: float = Field(0.05, ge=0, le=1)
    piece_dropout: float = Field(0.0, ge=0, lt=1)
    """The share of pieces that are replaced by others of their batch, so that the model leans on context."""
    pairs_per_mention: PositiveFloat = 1.5
    """How many of the cheap score's best pairs the full scorer learns from."""
    loss_weights: LossWeights = LossWeights()
    checkpoint_steps: PositiveInt = 500
    seed: int = Field(0, ge=0)


@dataclass(frozen=True)
class TrainingJob:
    config: TrainingConfig
    encoder: EncoderFiles
    corpora: Sequence[Sequence[Document]]
    dev: Mapping[str, Sequence[Document]]
    max_steps: int | None = None
    start: ModelFiles | None = None


def read_training_config(path: Path) -> TrainingConfig:
    try:
        keys = yaml.safe_load(path.read_bytes())
        if isinstance(keys, dict) and keys.get("start_from"):
            if "model" in keys:
                raise UserError(f"{path}: give model or start_from, not both")
            keys["model"] = read_card(str(keys["start_from"])).config
        return TrainingConfig.model_validate(keys)
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}") from None
