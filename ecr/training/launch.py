"""Checks a training run's inputs and output folder, and starts it."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ecr.claim import claim
from ecr.cluster import ray_session
from ecr.corpora.catalogue import read_corpus
from ecr.document import Document
from ecr.errors import UserError
from ecr.models.folder import ModelCard, read_encoder, read_model
from ecr.training.config import TrainingJob, read_training_config

_CHECKPOINTS = "checkpoints"
_RECIPE = "recipe.json"


def train_model(
    config_path: Path,
    data: Path,
    output: Path,
    workers: int = 1,
    max_steps: int | None = None,
    address: str | None = None,
) -> ModelCard:
    """Leaves a model folder at `output`. The same call again resumes from the last checkpoint."""
    config = read_training_config(config_path)
    if not data.is_dir():
        raise UserError(f"no such folder: {data}")
    start = read_model(config.start_from) if config.start_from else None
    encoder = start.encoder if start else read_encoder(config.model.encoder)
    corpora = [read_corpus(source.corpus, data, source.split) for source in config.train]
    dev = {name: read_corpus(name, data, "dev") for name in config.dev}
    job = TrainingJob(config, encoder, corpora, dev, max_steps, start)
    with claim(output):
        recipe = {"config": config.model_dump(mode="json"), "max_steps": max_steps, "data": list(map(_digest, corpora))}
        saved = output / _CHECKPOINTS / _RECIPE
        if saved.exists():
            if changed := [name for name, value in json.loads(saved.read_bytes()).items() if recipe[name] != value]:
                raise UserError(f"{output} was begun with other {changed[0]}; choose another folder")
        elif any(output.iterdir()):
            raise UserError(f"{output} holds files that are not checkpoints of `ecr train`; choose an empty folder")
        with ray_session(address) as is_embedded:
            from ecr.training.distributed import fit, plan_workers  # Slow to import, so it comes after the checks.

            scaling = plan_workers(workers)
            saved.parent.mkdir(exist_ok=True)
            saved.write_text(json.dumps(recipe, indent=2), encoding="utf-8")
            model = read_model(fit(job, saved.parent, scaling, is_embedded))
        model.save(output)
    return model.card


def _digest(documents: Iterable[Document]) -> str:
    digest = hashlib.sha256()
    for document in documents:
        digest.update(f"{document.text}{[(m.start, m.end, m.chain) for m in document.mentions or ()]}".encode())
    return digest.hexdigest()[:16]
