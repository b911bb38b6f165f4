"""A dataset whose blocks the driver hands in, one at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import ray
from ray.data.block import BlockMetadata

from ecr.cluster import this_node


def fed_by(flow: Any) -> ray.data.Dataset:
    once = {"max_retries": 0}  # A second try could not take the same blocks again.
    dataset = ray.data.read_datasource(
        _Feed(flow), override_num_blocks=1, num_cpus=0, label_selector=this_node(), ray_remote_args=once
    )
    context = dataset.context
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_no_progress_timeout_s = -1  # The supervisor has the user's patience.
    context.execution_options.preserve_order = True
    context.target_max_block_size = 1  # Each shard goes on at once, as a block of its own.
    return dataset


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
                yield from ray.get(block)

        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ray.data.ReadTask(blocks, unknown)]
