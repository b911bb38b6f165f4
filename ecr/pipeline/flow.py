"""One Ray Data pipeline, for one plan of pools. It lives in an actor, so that killing that actor ends all of it."""

from collections.abc import Iterator, Sequence
from queue import Queue
from typing import Any

import pyarrow as pa
import ray
from ray.data.block import BlockMetadata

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
        runtime = ray.get_runtime_context()
        here = {"ray.io/node-id": runtime.get_node_id()}
        once = {"max_retries": 0}  # A second try could not take the same blocks again.
        dataset = ray.data.read_datasource(
            _Feed(runtime.current_actor), override_num_blocks=1, num_cpus=0, label_selector=here, ray_remote_args=once
        )
        context = dataset.context
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_options.preserve_order = True
        context.target_max_block_size = 1  # Each shard goes on at once, as a block of its own.
        dataset = add_pools(dataset, assignment, pools, rows=1)
        yield from dataset.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0)


class _Feed(ray.data.Datasource):
    def __init__(self, flow: Any) -> None:
        super().__init__()
        self._flow = flow

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, *_: Any, **__: Any) -> list[ray.data.ReadTask]:
        flow = self._flow

        def blocks() -> Iterator[pa.Table]:
            while (block := ray.get(flow.take.remote())) is not None:
                yield block

        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ray.data.ReadTask(blocks, unknown)]
