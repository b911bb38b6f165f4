"""Gathers all that a training run needs, so that its workers read no file."""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from ecr.corpora.catalogue import read_corpus
from ecr.document import Document
from ecr.errors import UserError
from ecr.kinds import kind_of
from ecr.models.folder import EncoderFiles, ModelFiles, read_card, read_encoder, read_model
from ecr.training.config import BaseTraining

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingJob:
    config: BaseTraining
    encoder: EncoderFiles
    corpora: Sequence[Sequence[Document]]
    dev: Mapping[str, Sequence[Document]]
    max_steps: int | None = None
    start: ModelFiles | None = None
    fixed: bytes = b""
    """What the model's kind prepared, as safetensors."""

    @classmethod
    def read(cls, config: BaseTraining, data: Path, max_steps: int | None = None) -> Self:
        if not data.is_dir():
            raise UserError(f"no such folder: {data}")
        start = read_model(config.start_from) if config.start_from else None
        encoder = start.encoder if start else read_encoder(config.model.encoder)
        corpora = [read_corpus(source.corpus, data, source.split)[: source.first] for source in config.train]
        dev = {name: read_corpus(name, data, "dev") for name in config.dev}
        kind = kind_of(config.model)
        fixed = kind.load("prepare")(config.model, encoder, data) if "prepare" in kind.parts and not start else b""
        return cls(config, encoder, corpora, dev, max_steps, start, fixed)

    @property
    def recipe(self) -> dict[str, Any]:
        """What must not change when a run resumes. A run is held only to the entries that it began with."""
        teachers = [source.teacher for source in self.config.train if source.teacher]
        return {
            "config": self.config.model_dump(mode="json"),
            "max_steps": self.max_steps,
            "data": [_digest(f"{d.text}{_chains(d)}" for d in documents) for documents in self.corpora],
            "labels": [_digest(map(_other_labels, documents)) for documents in self.corpora],
            "realis or genres": [_digest(map(_realis_and_genre, documents)) for documents in self.corpora],
            "prepared parts": hashlib.sha256(self.fixed).hexdigest()[:16],
            "teachers": [read_card(teacher).weights_sha256 for teacher in teachers],
        }

    def with_teachers_labels(self) -> Self:
        if not any(source.teacher for source in self.config.train):
            return self
        from ecr.inference.engine import Engine  # Slow to import.
        from ecr.training.teacher import taught

        engine = cache(lambda name: Engine(read_model(name)))
        corpora = []
        for source, documents in zip(self.config.train, self.corpora, strict=True):
            if source.teacher:
                log.info("Labelling %s with %s", source.corpus, source.teacher)
            corpora.append(taught(documents, engine(source.teacher)) if source.teacher else documents)
        return replace(self, corpora=corpora)


def _chains(document: Document) -> object:
    return [(m.start, m.end, m.chain) for m in document.mentions or ()]


def _other_labels(document: Document) -> str:
    return repr([document.judged, [(m.type, m.arguments, sorted(m.unknown_roles)) for m in document.mentions or ()]])


def _realis_and_genre(document: Document) -> str:
    return repr([document.genre, [m.realis for m in document.mentions or ()]])


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]
