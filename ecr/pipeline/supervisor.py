"""Keeps shards moving through pools that fit the cluster, as nodes come and go."""

import logging
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import ray
from ray._private import state
from ray.exceptions import RayError, UserCodeException

from ecr.archive.output import Results
from ecr.choices import Pools
from ecr.cluster import this_node
from ecr.errors import UserError
from ecr.pipeline.actors import Assignment, Stages
from ecr.pipeline.flow import Block, Flow
from ecr.pipeline.plan import Devices, Pool, plan_pools
from ecr.pipeline.quarantine import Quarantine
from ecr.pipeline.shards import Shard
from ecr.pipeline.work import unwrap, wrap

log = logging.getLogger(__name__)

_SHARDS_PER_ACTOR = 6
_LOOK_SECONDS = 1.0
_WORTHWHILE_GROWTH = 1.125
_FRUITLESS_FLOWS = 3


class Supervisor:
    """It holds each shard until its results are back, so a new flow can take over from an old one at any moment."""

    def __init__(self, assignment: Assignment, workers: int | None, kind: Pools, patience: float) -> None:
        self._assignment, self._workers, self._kind, self._patience = assignment, workers, kind, patience
        self.devices = Devices.of_cluster()
        self._pools: list[Pool] = []
        self._under_way: deque[Block] = deque()
        self._advanced = time.monotonic()
        self._failures = 0

    def results(self, shards: Iterator[Shard]) -> Generator[Results | None, None, None]:
        """In order, and None for each second in which there are none."""
        while True:
            while not self._adopt_plan():
                self._check_patience()
                time.sleep(_LOOK_SECONDS)
                yield None
            log.info("Starting actors (%s)", "; ".join(map(str, self._pools)))
            quarantine = Quarantine()  # A new one, since work that the last flow dropped killed no worker.
            actor: Any = ray.remote(Flow).options(num_cpus=0, max_concurrency=3, label_selector=this_node())
            flow = actor.remote(replace(self._assignment, quarantine=quarantine), self._pools)
            try:
                if (yield from self._drive(flow, shards)):
                    return
            except RayError as error:
                self._note_failure(error)
            finally:
                ray.kill(flow)
                quarantine.clear()

    @property
    def size(self) -> int:
        """How many actors are asked for."""
        return sum(pool.size for pool in self._pools)

    def actors(self) -> str:
        job = ray.JobID.from_hex(ray.get_runtime_context().get_job_id())
        alive = state.actors(job_id=job, actor_state_name="ALIVE").values()
        running = sum(Stages.__name__ in actor["ActorClassName"] for actor in alive)
        return f"{running} of {self.size} actors running"

    def _drive(self, flow: Any, shards: Iterator[Shard]) -> Generator[Results | None, None, bool]:
        """Returns whether the job is done, and not merely in need of other pools."""
        looked, awaited = time.monotonic(), None
        window = _SHARDS_PER_ACTOR * self.size
        unfed, is_exhausted = list(self._under_way), False
        while True:
            if not is_exhausted:
                began, room = time.monotonic(), max(window - len(self._under_way), 0)
                fresh = [[ray.put(wrap(shard))] for shard in islice(shards, room)]
                self._advanced += time.monotonic() - began  # Reading up to the place to resume is no stall.
                self._under_way += fresh
                is_exhausted = len(fresh) < room
                for block in [*unfed, *fresh, *[None] * is_exhausted]:
                    ray.get(flow.feed.remote(block))
                unfed = []
            if not self._under_way:
                return True
            awaited = awaited or flow.next_results.remote()
            if ray.wait([awaited], timeout=_LOOK_SECONDS)[0]:
                results, awaited = unwrap(*ray.get(ray.get(awaited))), None
                self._under_way.popleft()
                self._advanced, self._failures = time.monotonic(), 0
                yield results
            else:
                self._check_patience()
                yield None
            if time.monotonic() - looked >= _LOOK_SECONDS:
                looked = time.monotonic()
                if self._is_outdated():
                    return False

    def _plan(self) -> tuple[Devices, list[Pool]]:
        devices = Devices.of_cluster()
        return devices, plan_pools(devices, self._workers, self._kind)

    def _adopt_plan(self) -> bool:
        self.devices, self._pools = self._plan()
        return bool(self._pools)

    def _is_outdated(self) -> bool:
        """An actor whose device is gone would hold its shards until another came. New pools take some seconds."""
        pools = self._plan()[1]
        if pools == self._pools:
            return False
        old, new = (_capacity(plan) for plan in (self._pools, pools))
        return new < old or new >= (old[0], old[1] * _WORTHWHILE_GROWTH)

    def _check_patience(self) -> None:
        if (waited := time.monotonic() - self._advanced) > self._patience:
            free = ray.available_resources()
            cause = f"{self.actors()}, {free.get('CPU', 0):g} CPUs and {free.get('GPU', 0):g} GPUs free"
            cause = cause if self._pools else "the cluster has no CPUs or GPUs"
            raise UserError(f"no progress for {waited / 60:.1f} minutes: {cause}; the same command resumes")

    def _note_failure(self, error: RayError) -> None:
        if isinstance(error, UserCodeException):
            raise error  # A bug, which no retry would mend.
        last_line = str(error).strip().splitlines()[-1]
        self._failures += 1
        if self._failures >= _FRUITLESS_FLOWS:
            raise UserError(f"workers keep dying ({last_line}); the same command resumes") from None
        log.info("The pools failed (%s)", last_line)


def _capacity(pools: Sequence[Pool]) -> tuple[bool, float]:
    """Any GPU outweighs all CPUs."""
    return any(pool.gpus for pool in pools), sum(pool.size * (pool.gpus or pool.cpus or 1) for pool in pools)
