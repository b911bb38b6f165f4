"""One Ray Data pipeline, for one plan of pools. It lives in an actor, so that killing that actor ends all of it."""

from collections.abc import Iterator, Sequence
from queue import Queue

import pyarrow as pa
import ray

from ecr.pipeline.actors import Assignment, add_pools
from ecr.pipeline.plan import Pool

Block = list["ray.ObjectRef[pa.Table]"]
"""One reference. Ray would fetch a bare one, and this actor has no use for the bytes."""


class Flow:
    def __init__(self, assignment: Assignment, pools: Sequence[Pool]) -> None:
        self._results = self._run(assignment, pools)
        self._ready: Queue[Block | None] = Queue()

    def feed(self, block: Block | None) -> None:
        """None ends the input."""
        self._ready.put(block)

    def take(self) -> Block | None:
        return self._ready.get()

    def next_results(self) -> Block:
        """Those of the earliest block that has had none. From a generator, Ray can lose count of references."""
        return next(self._results)

    def _run(self, assignment: Assignment, pools: Sequence[Pool]) -> Iterator[Block]:
        from ecr.pipeline.feed import fed_by  # The driver is spared the import of Ray Data.

        dataset = add_pools(fed_by(ray.get_runtime_context().current_actor), assignment, pools, rows=1)
        for bundle in dataset.iter_internal_ref_bundles():
            yield from ([reference] for reference in bundle.block_refs)
