"""Checks a training run's output folder, and starts the run."""

import json
from importlib import import_module
from pathlib import Path

from ecr.cluster import ray_session
from ecr.errors import UserError
from ecr.models.folder import ModelCard, read_model
from ecr.storage.claim import claim
from ecr.training.config import BaseTraining
from ecr.training.job import TrainingJob

_CHECKPOINTS = "checkpoints"
_RECIPE = "recipe.json"


def train_model(
    config: BaseTraining,
    data: Path,
    output: Path,
    workers: int = 1,
    max_steps: int | None = None,
    address: str | None = None,
) -> ModelCard:
    """Leaves a model folder at `output`. The same call again resumes from the last checkpoint."""
    job = TrainingJob.read(config, data, max_steps)
    with claim(output):
        recipe, saved = job.recipe, output / _CHECKPOINTS / _RECIPE
        if saved.exists():
            if changed := [name for name, value in json.loads(saved.read_bytes()).items() if recipe.get(name) != value]:
                raise UserError(f"{output} was begun with other {changed[0]}; choose another folder")
        elif any(output.iterdir()):
            raise UserError(f"{output} holds files that are not checkpoints of `ecr train`; choose an empty folder")
        import_module("torch")  # It needs a current folder, which Ray replaces if several nodes share a machine.
        with ray_session(address) as is_embedded:
            from ecr.training.distributed import fit, plan_workers  # Slow to import, so it comes after the checks.

            scaling = plan_workers(workers)
            saved.parent.mkdir(exist_ok=True)
            saved.write_text(json.dumps(recipe, indent=2), encoding="utf-8")
            model = read_model(fit(job.with_teachers_labels(), saved.parent, scaling, is_embedded))
        model.save(output)
    return model.card
