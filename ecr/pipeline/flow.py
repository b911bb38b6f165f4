"""One Ray Data pipeline, for one plan of pools. It lives in an actor, so that killing that actor ends all of it."""

from collections.abc import Iterator, Sequence
from queue import Queue

import pyarrow as pa
import ray

from ecr.pipeline.actors import Assignment, add_pools
from ecr.pipeline.plan import Pool


class Flow:
    def __init__(self) -> None:
        self._ready: Queue[pa.Table | None] = Queue()

    def feed(self, block: pa.Table | None) -> None:
        """None ends the input."""
        self._ready.put(block)

    def take(self) -> pa.Table | None:
        return self._ready.get()

    def run(self, assignment: Assignment, pools: Sequence[Pool]) -> Iterator[pa.Table]:
        """A block of results for each block that is fed, in order."""
        from ecr.pipeline.feed import fed_by  # The driver is spared the import of Ray Data.

        dataset = add_pools(fed_by(ray.get_runtime_context().current_actor), assignment, pools, rows=1)
        yield from dataset.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0)
