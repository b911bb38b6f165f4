"""Runs the model's stages in Ray Data's actor pools. Only the actors import torch."""

import os
import pickle
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import ray

from ecr.archive.records import Record
from ecr.choices import Precision
from ecr.models.folder import ModelFiles
from ecr.pipeline.plan import Pool


@dataclass(frozen=True)
class Work:
    """Some records on their way through the stages."""

    records: list[Record]
    context: Any = None
    """The caller's own, passed on untouched."""
    state: Any = None
    """The last stage's results."""
    engine: str = ""
    began: float = 0.0


def wrap(value: object) -> pa.Table:
    """A block of one row, so that Ray never splits what belongs together. It passes only between our own stages."""
    return pa.table({"value": pa.array([pickle.dumps(value)], pa.large_binary())})


def unwrap(block: pa.Table) -> Any:
    return pickle.loads(block["value"][0].as_buffer())


class Stages:
    def __init__(
        self,
        model: "ray.ObjectRef[ModelFiles]",
        pool: Pool,
        precision: Precision | None,
        start: Callable[[pa.Table], Work],
        finish: Callable[[Work], pa.Table],
    ) -> None:
        from ecr.inference.engine import Engine

        os.environ["RAYON_NUM_THREADS"] = str(pool.threads)  # The tokenizer's.
        self.engine = Engine(ray.get(model), None if pool.gpus else "cpu", precision)
        self.pool, self.start, self.finish = pool, start, finish

    def __call__(self, block: pa.Table) -> pa.Table:
        import torch

        torch.set_num_threads(self.pool.threads)  # Here, since it holds only for the thread that sets it.
        work = self.start(block)
        began = work.began or time.time()
        state = [record.document for record in work.records] if work.state is None else work.state
        for stage in self.pool.stages:
            state = getattr(self.engine, stage)(state)
        return self.finish(replace(work, state=list(state), engine=str(self.engine), began=began))


def add_pools(
    dataset: ray.data.Dataset,
    model: ModelFiles,
    pools: Sequence[Pool],
    precision: Precision | None,
    *,
    rows: int,
    start: Callable[[pa.Table], Work],
    finish: Callable[[Work], pa.Table],
) -> ray.data.Dataset:
    """`start` makes work of `rows` input rows, and `finish` makes output rows of the work whose state is articles."""
    shared = ray.put(model)  # Reaches each node once.
    warnings.filterwarnings(
        "ignore", "`ray_remote_args` is deprecated", module=__name__
    )  # Nothing else bounds retries.
    for pool in pools:
        is_first, is_last = pool is pools[0], pool is pools[-1]
        dataset = dataset.map_batches(
            Stages,
            fn_constructor_args=(shared, pool, precision, start if is_first else unwrap, finish if is_last else wrap),
            batch_size=rows if is_first else 1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=pool.size, max_tasks_in_flight_per_actor=2),
            num_cpus=pool.cpus,
            num_gpus=pool.gpus,
            max_restarts=3,
            max_task_retries=3,
        )
    return dataset
