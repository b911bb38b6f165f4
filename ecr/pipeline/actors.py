"""Runs the model's stages in Ray Data's actor pools. Only the actors import torch."""

import os
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa
import ray

from ecr.choices import Precision
from ecr.errors import UserError
from ecr.models.folder import ModelFiles
from ecr.pipeline.plan import STAGES, Pool
from ecr.pipeline.quarantine import Quarantine, surviving_lack_of_memory
from ecr.pipeline.work import Work, unwrap, wrap

if TYPE_CHECKING:
    from ecr.inference.engine import Engine

_RESTARTS, _RESTARTS_IN_QUARANTINE = 3, 30


@dataclass(frozen=True)
class Assignment:
    """What is to be done with each block."""

    model: "ModelFiles | ray.ObjectRef[ModelFiles]"
    precision: Precision | None
    start: Callable[[pa.Table], Work]
    """Makes work of input rows."""
    finish: Callable[[Work], pa.Table]
    """Makes output rows of resolved work."""
    quarantine: Quarantine | None = None
    """A supervised job has one. A user's own dataset does not."""

    def load_engine(self, device: str | None, threads: int) -> "Engine":
        import torch

        from ecr.inference.engine import Engine

        os.environ["RAYON_NUM_THREADS"] = str(threads)  # The tokenizer's.
        torch.set_num_threads(threads)
        return Engine(self.model if isinstance(self.model, ModelFiles) else ray.get(self.model), device, self.precision)

    def shared(self) -> Self:
        """With its model in the object store, from where it reaches each node once."""
        assert isinstance(self.model, ModelFiles)
        return replace(self, model=ray.put(self.model))


class Stages:
    def __init__(self, assignment: Assignment, pool: Pool) -> None:
        self.assignment, self.pool = assignment, pool
        with suppress(UserError):  # The first call meets it again, and reports it.
            self.engine.use_threads(pool.threads)

    @cached_property
    def engine(self) -> "Engine":
        return self.assignment.load_engine(None if self.pool.gpus else "cpu", self.pool.threads)

    def __call__(self, block: pa.Table) -> pa.Table:
        try:
            return self._pass_on(block)
        except UserError as error:
            if not self.assignment.quarantine:
                raise
            return wrap(error)

    def _pass_on(self, block: pa.Table) -> pa.Table:
        self.engine.use_threads(self.pool.threads)
        work: Work = self.assignment.start(block) if self.pool.is_first else unwrap(block)
        if not work.is_resolved:
            work = self._guarded(replace(work, engine=str(self.engine), began=work.began or time.time()))
        return self.assignment.finish(work) if self.pool.is_last else wrap(work)

    def _guarded(self, work: Work) -> Work:
        documents, quarantine = [record.document for record in work.records], self.assignment.quarantine
        state = documents if self.pool.is_first else work.state
        if not quarantine:
            return replace(work, state=self._run(state, self.pool.stages))
        with quarantine.signed_for(f"work {work.number}") as deaths:
            if not deaths:
                with surviving_lack_of_memory():
                    return replace(work, state=self._run(state, self.pool.stages))
            outcomes = quarantine.one_by_one(lambda document: self._run([document], STAGES)[0], documents)
        return replace(work, state=outcomes, is_resolved=True)

    def _run(self, state: Any, stages: Sequence[str]) -> list[Any]:
        for stage in stages:
            state = getattr(self.engine, stage)(state)
        return list(state)


def add_pools(
    dataset: "ray.data.Dataset", assignment: Assignment, pools: Sequence[Pool], rows: int
) -> "ray.data.Dataset":
    """The first pool takes `rows` input rows at a time."""
    warnings.filterwarnings(
        "ignore", "`ray_remote_args` is deprecated", module=__name__
    )  # Nothing else bounds retries.
    restarts = _RESTARTS_IN_QUARANTINE if assignment.quarantine else _RESTARTS
    for pool in pools:
        dataset = dataset.map_batches(
            Stages,
            fn_constructor_args=(assignment, pool),
            batch_size=rows if pool.is_first else 1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=pool.size, max_tasks_in_flight_per_actor=2),
            num_cpus=pool.cpus,
            num_gpus=pool.gpus,
            max_restarts=restarts,
            max_task_retries=restarts,
        )
    return dataset
