"""Trains ECR-CS and its three ablations, and prints the differences beside the paper's. See docs/experiments.md."""

import gzip
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import orjson
import torch
import typer

from ecr.choices import Given
from ecr.corpora.catalogue import read_corpus
from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.metrics.answers import Setting, collect_answers
from ecr.metrics.bootstrap import paired_difference
from ecr.metrics.evaluation import document_counts, score_answers
from ecr.training.config import TrainingConfig, read_training_config
from ecr.training.job import TrainingJob
from ecr.training.trainer import Trainer

CONFIGS = Path(__file__).parents[1] / "jobs" / "configs"
FULL = "full"
VARIANTS = (FULL, "no-gate", "no-context", "no-core")
SETTINGS: dict[str, tuple[Setting, Given]] = {
    "Predicted mentions": ("predicted", "triggers"),
    "Gold triggers": ("gold", "triggers"),
    "Gold triggers, types and arguments": ("gold", "arguments"),
}
PAPER = {
    "Predicted mentions": {FULL: "63.83", "no-gate": "-1.13", "no-context": "-5.12", "no-core": "-5.23"},
    "Gold triggers, types and arguments": {FULL: "89.97", "no-context": "+1.50"},
}


def run(job: TrainingJob, documents: list[Document], trial: tuple[Path, TrainingConfig]) -> None:
    path, config = trial
    trainer = Trainer(replace(job, config=config), torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    while trainer.step < len(trainer.batches):
        trainer.take_step()
    engine = Engine(trainer.export())
    result: dict[str, Any] = {"config": config.model_dump(mode="json")}
    answers_when = cache(partial(collect_answers, engine.resolve, documents))
    for name, (setting, given) in SETTINGS.items():
        answers = answers_when(given)
        result[name] = {"scores": score_answers(answers), "counts": document_counts(answers, setting)}
    path.write_bytes(gzip.compress(orjson.dumps(result), mtime=0))


def read_result(path: Path) -> dict[str, Any]:
    return orjson.loads(gzip.decompress(path.read_bytes()))


def config_of(overrides: list[Path], variant: str, seed: int) -> TrainingConfig:
    ablation = [] if variant == FULL else [CONFIGS / "ecr-cs" / f"{variant}.yaml"]
    config = read_training_config(CONFIGS / "ecr-cs.yaml", [*overrides, *ablation])
    return config.model_copy(update={"seed": seed, "dev": ()})


def report(runs: dict[str, list[dict[str, Any]]]) -> None:
    print("| Setting | Model | CoNLL of each seed | Mean | AVG | Against the full model | In the paper |")
    print("|---" * 7 + "|")
    for (name, (setting, _)), variant in product(SETTINGS.items(), VARIANTS):
        ours, full = ([result[name] for result in runs[model]] for model in (variant, FULL))
        conll, avg = ([100 * side["scores"][f"{metric}_{setting}"] for side in ours] for metric in ("conll", "avg"))
        mean, low, high = paired_difference([side["counts"] for side in ours], [side["counts"] for side in full])
        difference = "" if variant == FULL else f"{100 * mean:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
        cells = [
            name,
            variant,
            ", ".join(f"{score:.1f}" for score in conll),
            f"{fmean(conll):.1f}",
            f"{fmean(avg):.1f}",
        ]
        print("|", " | ".join([*cells, difference, PAPER.get(name, {}).get(variant, "")]), "|")


def main(
    root: Path,
    results: Path,
    override: Annotated[list[Path] | None, typer.Option(help="Such as jobs/configs/ecr-cs/ecbplus.yaml.")] = None,
    seeds: int = 1,
    split: str = "test",
    processes: int = 1,
) -> None:
    """A run whose result is already in the folder is not repeated."""
    paths = {
        (variant, seed): results / f"{split}-{variant}-{seed}.json.gz" for seed in range(seeds) for variant in VARIANTS
    }
    trials = [(path, config_of(override or [], *key)) for key, path in paths.items()]
    if left := [
        (p, c) for p, c in trials if not (p.exists() and read_result(p)["config"] == c.model_dump(mode="json"))
    ]:
        results.mkdir(parents=True, exist_ok=True)
        job = TrainingJob.read(left[0][1], root).with_teachers_labels()
        documents = read_corpus(job.config.train[0].corpus, root, split)
        threads = max(torch.get_num_threads() // processes, 1)
        with ProcessPoolExecutor(processes, None, torch.set_num_threads, (threads,), max_tasks_per_child=1) as pool:
            list(pool.map(partial(run, job, documents), left))
    report({variant: [read_result(paths[variant, seed]) for seed in range(seeds)] for variant in VARIANTS})


if __name__ == "__main__":
    typer.run(main)
