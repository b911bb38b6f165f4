"""Trains a paper's model and its ablations, and prints the differences beside the paper's.

See docs/experiments.md and docs/docrep.md.
"""

import gzip
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal, NamedTuple

import orjson
import torch
import typer
from baselines.lemmas import PARTS, chained_by_lemma

from ecr.choices import Given
from ecr.corpora.catalogue import read_corpus
from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.metrics.answers import Answers, Setting, collect_answers, predicted_answers
from ecr.metrics.bootstrap import paired_difference
from ecr.metrics.coreference import score_chains
from ecr.metrics.evaluation import document_counts, score_answers
from ecr.metrics.export import write_answers
from ecr.models.folder import ModelFiles, read_model
from ecr.training.config import BaseTraining, read_training_config
from ecr.training.job import TrainingJob
from ecr.training.trainer import Trainer

CONFIGS = Path(__file__).parents[1] / "jobs" / "configs"
FULL, LEMMA = "full", "same lemma"
PREDICTED, TRIGGERS, ARGUMENTS = "Predicted mentions", "Gold triggers", "Gold triggers, types and arguments"
SETTINGS: dict[str, tuple[Setting, Given]] = {
    PREDICTED: ("predicted", "triggers"),
    TRIGGERS: ("gold", "triggers"),
    ARGUMENTS: ("gold", "arguments"),
}
TRIGGER_THRESHOLDS, LINK_THRESHOLDS = (0.2, 0.3, 0.4, 0.5), range(-5, 4)

Result = dict[str, Any]


class Study(NamedTuple):
    variants: tuple[str, ...]
    """Each but the full model is an override in the study's folder of configs."""
    reference: str
    paper: dict[str, dict[str, str]]
    """For each setting to report, the reference's CoNLL and the others' differences from it."""
    columns: dict[str, str]
    is_tuned: bool = False
    """Whether each run's thresholds, and the form of same-lemma matching, are chosen on dev."""


STUDIES = {
    "ecr-cs": Study(
        variants=(FULL, "no-gate", "no-context", "no-core"),
        reference=FULL,
        paper={
            PREDICTED: {FULL: "63.83", "no-gate": "-1.13", "no-context": "-5.12", "no-core": "-5.23"},
            TRIGGERS: {},
            ARGUMENTS: {FULL: "89.97", "no-context": "+1.50"},
        },
        columns={"AVG": "avg_{}"},
    ),
    "docrep": Study(
        variants=("baseline", "no-crf", "no-document", FULL),
        reference="baseline",
        paper={PREDICTED: {"no-crf": "+1.6", "no-document": "+2.4"}, TRIGGERS: {}},
        columns={"Low": "conll_{}_low", "High": "conll_{}_high", "AVG": "avg_{}"}
        | {"MUC": "muc_{}", "B3": "b3_{}", "CEAF-e": "ceafe_{}", "BLANC": "blanc_{}"},
        is_tuned=True,
    ),
}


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
        settings = job.config.model_dump(mode="json", exclude={"model", "licence"})
        if card.config == job.config.model and settings.items() <= card.training.items():
            return files
    trainer = Trainer(job, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    while trainer.step < len(trainer.batches):
        trainer.take_step()
    (files := trainer.export()).save(folder)
    return files


def tuned(files: ModelFiles, dev: list[Document]) -> tuple[ModelFiles, Answers]:
    """The model with the thresholds that give the best CoNLL on predicted mentions, and its answers with those."""
    engine, config = Engine(files), files.card.config

    def use(**thresholds: float) -> None:
        engine.network.config = config.model_copy(
            update={"thresholds": config.thresholds.model_copy(update=thresholds)}
        )

    def attempts(trigger: float) -> Iterator[tuple[Any, Answers]]:
        use(trigger=trigger)
        encode = cache(lambda documents: list(engine.encode(engine.extract(documents))))
        for link in LINK_THRESHOLDS:
            use(trigger=trigger, link=float(link))
            found = predicted_answers(
                lambda ds: (a for b in engine.score(encode(tuple(ds))) for a in b.articles()), dev
            )
            yield engine.network.config, Answers("triggers", found, [])

    best, answers = max((one for trigger in TRIGGER_THRESHOLDS for one in attempts(trigger)), key=lambda a: conll(a[1]))
    return replace(files, card=files.card.model_copy(update={"config": best})), answers


def conll(answers: Answers) -> float:
    return score_chains((article.key, article.response) for article in answers.chains("predicted")).conll


def scored(answers: Answers, setting: Setting) -> Result:
    return {"scores": score_answers(answers), "counts": document_counts(answers, setting)}


def read_result(path: Path) -> Result:
    return orjson.loads(gzip.decompress(path.read_bytes()))


def report(study: Study, runs: dict[str, list[Result]]) -> None:
    against = f"Against the {study.reference} model"
    header = ["Setting", "Model", "CoNLL of each seed", "Mean", *study.columns, against, "In the paper"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    notes = []
    for name, paper in study.paper.items():
        rows = {model: [result[name] for result in results] for model, results in runs.items()}
        if study.is_tuned:
            rows[LEMMA] = [side[LEMMA] for side in rows[FULL]]
            others = [model for model in rows if model not in (FULL, study.reference)]
            notes += [f"{name}, full less {model}: {difference(rows[FULL], rows[model])}" for model in others]
        for model, sides in rows.items():
            each, *columns = (
                [100 * side["scores"][key.format(SETTINGS[name][0])] for side in sides]
                for key in ("conll_{}", *study.columns.values())
            )
            cells = [name, model, ", ".join(f"{score:.1f}" for score in each)]
            cells += [f"{fmean(scores):.1f}" for scores in (each, *columns)]
            cells.append("" if model == study.reference else difference(sides, rows[study.reference]))
            print("|", " | ".join([*cells, paper.get(model, "")]), "|")
    for model, results in runs.items() if study.is_tuned else ():
        notes.append(f"Trigger F1, {model}: {fmean(100 * r[PREDICTED]['scores']['trigger_f1'] for r in results):.1f}")
    print("", *notes, sep="\n")


def difference(ours: list[Result], theirs: list[Result]) -> str:
    mean, low, high = paired_difference([side["counts"] for side in ours], [side["counts"] for side in theirs])
    return f"{100 * mean:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def main(
    root: Path,
    results: Path,
    study: Literal["ecr-cs", "docrep"] = "ecr-cs",
    config: Annotated[Path | None, typer.Option(help="In place of jobs/configs/STUDY.yaml.")] = None,
    override: Annotated[list[Path] | None, typer.Option(help="Such as jobs/configs/ecr-cs/ecbplus.yaml.")] = None,
    beside: Annotated[Path | None, typer.Option(help="The config of another model to compare.")] = None,
    keep: Annotated[Path | None, typer.Option(help="A folder for each run's model and TBF files.")] = None,
    seeds: int = 1,
    split: str = "test",
    processes: int = 1,
) -> None:
    """A run whose result is already in the folder is not repeated."""
    plan, base = STUDIES[study], config or CONFIGS / f"{study}.yaml"
    ablations = {v: [] if v == FULL else [CONFIGS / study / f"{v}.yaml"] for v in plan.variants}
    configs = {model: read_training_config(base, [*(override or []), *last]) for model, last in ablations.items()}
    configs |= {beside.stem: read_training_config(beside)} if beside else {}
    paths = {(m, seed): results / f"{split}-{m}-{seed}.json.gz" for seed, m in product(range(seeds), configs)}

    @cache
    def job_of(model: str) -> TrainingJob:
        """Ablations differ only in the network, so they share their corpora and whatever is prepared."""
        if model != FULL and model in plan.variants:
            return job_of(FULL)
        return replace(TrainingJob.read(configs[model], root), dev={}).with_teachers_labels()

    with tempfile.TemporaryDirectory() as scratch:
        left = []
        for (model, seed), path in paths.items():
            seeded: BaseTraining = configs[model].model_copy(update={"seed": seed, "dev": ()})
            if not (path.exists() and read_result(path)["config"] == seeded.model_dump(mode="json")):
                left.append(
                    Trial(replace(job_of(model), config=seeded), path, Path(keep or scratch, f"{model}-{seed}"))
                )
        if left:
            results.mkdir(parents=True, exist_ok=True)
            read = partial(read_corpus, configs[FULL].train[0].corpus, root)
            threads = max(torch.get_num_threads() // processes, 1)
            with ProcessPoolExecutor(processes, None, torch.set_num_threads, (threads,), max_tasks_per_child=1) as pool:
                list(pool.map(partial(run, plan, read("dev") if plan.is_tuned else [], read(split)), left))
    report(plan, {model: [read_result(paths[model, seed]) for seed in range(seeds)] for model in configs})


if __name__ == "__main__":
    typer.run(main)
