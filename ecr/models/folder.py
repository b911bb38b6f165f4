"""Model folders and their encoders' files, as bytes. A driver can send these to workers without importing torch."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from pydantic import Field, ValidationError, field_validator

from ecr.errors import UserError
from ecr.kinds import KINDS, kind_of
from ecr.models.config import EncoderSource
from ecr.own_types import OwnTypes, TypesSource, read_own_types
from ecr.settings import Settings, first_problem

FORMAT_VERSION = max(kind.format_version for kind in KINDS.values())
SHIPPED = Path(__file__).parent / "shipped"

_CARD = "model.json"
_WEIGHTS = "weights.safetensors"
_ENCODER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class ModelCard(Settings):
    format_version: int
    config: Any
    """That of its kind."""
    weights_sha256: str
    licence: str
    training: dict[str, Any]
    dev_scores: dict[str, dict[str, float]] = Field(default_factory=dict)

    @field_validator("config")
    @classmethod
    def _of_its_kind(cls, config: Any) -> Any:
        return kind_of(config).load("config").model_validate(config)


@dataclass(frozen=True)
class EncoderFiles:
    config: bytes
    tokenizer: bytes
    weights: bytes


@dataclass(frozen=True)
class ModelFiles:
    card: ModelCard
    weights: bytes
    """What differs from the encoder's own weights."""
    encoder: EncoderFiles
    own_types: OwnTypes | None = None

    @property
    def fingerprint(self) -> str:
        identity = self.card.config.model_dump_json() + self.card.weights_sha256
        identity += "".join(name + own.model_dump_json() for name, own in (self.own_types or {}).items())
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _WEIGHTS).write_bytes(self.weights)
        (folder / _CARD).write_text(self.card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def shipped_models() -> list[str]:
    return sorted(card.parent.name for card in SHIPPED.glob(f"*/{_CARD}"))


def earlier_weights(model: str) -> list[Path]:
    """The folders of a shipped model as earlier releases had it."""
    return sorted(SHIPPED.glob(f"earlier/{model}-*")) if model in shipped_models() else []


def read_model(model: str | Path, types: TypesSource | None = None) -> ModelFiles:
    """`model` is a shipped model's name, or a folder."""
    card, path = read_card(model), folder_of(model) / _WEIGHTS
    if types is not None and not card.config.takes_own_types:
        raise UserError(f"{model} is a {card.config.kind} model, which has only the types that it was trained on")
    weights = path.read_bytes()
    if hashlib.sha256(weights).hexdigest() != card.weights_sha256:
        raise UserError(f"{path} is damaged, or belongs to another model")
    return ModelFiles(
        card, weights, read_encoder(card.config.encoder), None if types is None else read_own_types(types)
    )


def read_card(model: str | Path) -> ModelCard:
    path = folder_of(model) / _CARD
    try:
        card = json.loads(path.read_bytes())
        if card["format_version"] <= FORMAT_VERSION:
            return ModelCard.model_validate(card)
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}") from None
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{path} is not a model card") from None
    raise UserError(f"{path} has format version {card['format_version']}; upgrade ecr to use it")


def read_encoder(source: EncoderSource) -> EncoderFiles:
    """From a folder or the local cache, never from the network."""
    contents = []
    for name in _ENCODER_FILES:
        path: Any = Path(source.name, name)
        if not path.parent.is_dir():
            with suppress(HFValidationError):
                path = try_to_load_from_cache(source.name, name, revision=source.revision)
        if not isinstance(path, str | Path) or not Path(path).is_file():
            advice = "run `ecr download`, or `ecr download MODEL_OR_CONFIG` for your own"
            raise UserError(f"the encoder {source.name} lacks {name} on this machine; {advice}")
        contents.append(Path(path).read_bytes())
    return EncoderFiles(*contents)


def download_encoder(source: EncoderSource) -> None:
    if not Path(source.name).is_dir():
        for name in _ENCODER_FILES:
            try:
                hf_hub_download(source.name, name, revision=source.revision)
            except (OSError, HFValidationError) as error:
                raise UserError(f"cannot fetch {name} of {source.name}: {str(error).splitlines()[0]}") from None


def folder_of(model: str | Path) -> Path:
    folder = SHIPPED / model if model in shipped_models() else Path(model)
    if not ((folder / _CARD).is_file() and (folder / _WEIGHTS).is_file()):
        raise UserError(f"no model {model}: give {', '.join(shipped_models())}, or a folder made by `ecr train`")
    return folder
