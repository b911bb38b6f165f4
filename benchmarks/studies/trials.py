"""Trains one model, scores it, and stores the result."""

import gzip
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import torch
from baselines.lemmas import PARTS, chained_by_lemma

from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.metrics.answers import Answers, Setting, collect_answers
from ecr.metrics.evaluation import document_counts, score_answers
from ecr.metrics.export import write_answers
from ecr.models.folder import ModelFiles, read_model
from ecr.training.job import TrainingJob
from ecr.training.trainer import Trainer
from studies.papers import LEMMA, SETTINGS, Study
from studies.tuning import conll, tuned

Result = dict[str, Any]


class Trial(NamedTuple):
    job: TrainingJob
    result: Path
    model: Path


def run(study: Study, dev: list[Document], documents: list[Document], trial: Trial) -> None:
    files = trained(trial.job, trial.model)
    result: Result = {"config": trial.job.config.model_dump(mode="json")}
    if study.is_tuned:
        files, on_dev = tuned(files, dev)
        files.save(trial.model / "tuned")
        result["thresholds"] = files.card.config.thresholds.model_dump()
        result["lemmas"] = max(PARTS, key=lambda part: conll(chained_by_lemma(on_dev, part)))
    answers_when = cache(partial(collect_answers, Engine(files).resolve, documents))
    for name in study.paper:
        setting, given = SETTINGS[name]
        result[name] = scored(answers_when(given), setting)
        if study.is_tuned:
            result[name][LEMMA] = scored(chained_by_lemma(answers_when(given), result["lemmas"]), setting)
    write_answers(answers_when("triggers"), trial.model / "answers", for_kbp=True)
    trial.result.write_bytes(gzip.compress(orjson.dumps(result), mtime=0))


def trained(job: TrainingJob, folder: Path) -> ModelFiles:
    """The model in the folder, if this config made it."""
    if folder.exists():
        card = (files := read_model(folder)).card
        if card.config == job.config.model and card.training == job.config.on_card(card.training["steps"]):
            return files
    trainer = Trainer(job, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    while trainer.step < len(trainer.batches):
        trainer.take_step()
    (files := trainer.export()).save(folder)
    return files


def scored(answers: Answers, setting: Setting) -> Result:
    return {"scores": score_answers(answers), "counts": document_counts(answers, setting)}


def read_result(path: Path) -> Result:
    return orjson.loads(gzip.decompress(path.read_bytes()))
