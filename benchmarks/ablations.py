"""Trains a paper's model and its ablations, and prints the differences beside the paper's.

See docs/experiments.md and docs/docrep.md.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Annotated, Literal

import torch
import typer
from studies.papers import FULL, STUDIES
from studies.table import print_table
from studies.trials import Trial, read_result, run

from ecr.corpora.catalogue import read_corpus
from ecr.training.config import read_training_config
from ecr.training.job import TrainingJob

CONFIGS = Path(__file__).parents[1] / "jobs" / "configs"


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
        return TrainingJob.read(configs[model].model_copy(update={"dev": ()}), root).with_teachers_labels()

    with tempfile.TemporaryDirectory() as scratch:
        left = []
        for (model, seed), path in paths.items():
            seeded = configs[model].model_copy(update={"seed": seed, "dev": ()})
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
    print_table(plan, {model: [read_result(paths[model, seed]) for seed in range(seeds)] for model in configs})


if __name__ == "__main__":
    typer.run(main)
