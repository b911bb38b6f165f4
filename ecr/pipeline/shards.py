"""Streams an archive through the actor pools, in bounded shards whose results come back in order."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import ray
from ray.data.block import BlockMetadata
from ray.exceptions import OutOfMemoryError, RayActorError, WorkerCrashedError

from ecr.archive.output import Results
from ecr.archive.records import Record
from ecr.archive.stream import Entry
from ecr.archive.tables import input_tables, mentions_table
from ecr.choices import Precision
from ecr.errors import UserError
from ecr.models.folder import ModelFiles
from ecr.pipeline.actors import Work, add_pools, unwrap, wrap
from ecr.pipeline.plan import Pool

_WAITING_BYTES_PER_ACTOR = 64 << 20

Shards = Callable[[], Iterator[list[Entry]]]


class ShardSource(ray.data.Datasource):
    """One task reads the whole archive, since an article's id depends on the copies before it."""

    def __init__(self, shards: Shards) -> None:
        super().__init__()
        self._shards = shards

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, *_: Any, **__: Any) -> list[ray.data.ReadTask]:
        shards = self._shards
        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ray.data.ReadTask(lambda: (wrap(_start(shard)) for shard in shards()), unknown)]


def stream_results(
    shards: Shards, model: ModelFiles, pools: Sequence[Pool], precision: Precision | None
) -> Iterator[Results]:
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # What fails is raised, and need not be logged too.
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}  # Other nodes may not see the files.
    dataset = ray.data.read_datasource(ShardSource(shards), override_num_blocks=1, num_cpus=0, label_selector=here)
    context = dataset.context
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_options.preserve_order = True
    waiting = _WAITING_BYTES_PER_ACTOR * sum(pool.size for pool in pools)  # Keeps the reader from running far ahead.
    context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(object_store_memory=waiting)
    context.target_max_block_size = 1  # Each shard goes on at once, as a block of its own.
    dataset = add_pools(dataset, model, pools, precision, rows=1, start=unwrap, finish=_finish)
    try:
        yield from map(unwrap, dataset.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0))
    except (RayActorError, OutOfMemoryError, WorkerCrashedError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise UserError(
            f"workers keep dying ({cause}); the same command resumes, and fewer --workers need less memory"
        ) from None


def _start(shard: Sequence[Entry]) -> Work:
    records = [entry.record for entry in shard if isinstance(entry.record, Record)]
    wanted = [record for record in records if record.is_wanted]
    tally = Counter(
        read=len(shard),
        processed=len(wanted),
        filtered=len(records) - len(wanted),
        rejected=len(shard) - len(records),
        unread_dates=sum(bool(record.date_text and not record.date) for record in records),
    )
    return Work(
        wanted, context=Results(shard[0].number, input_tables(shard), tally, shard[-1].digest, shard[-1].share_read)
    )


def _finish(work: Work) -> pa.Table:
    results: Results = work.context
    mentions = mentions_table(work.records, work.state)
    tally = results.tally + Counter(
        words=sum(len(record.document.text.split()) for record in work.records),
        mentions=len(mentions),
        chains=pc.count_distinct(mentions["chain_id"]).as_py(),
    )
    tables = results.tables | {"mentions": mentions}
    return wrap(replace(results, tables=tables, tally=tally, engine=work.engine, began=work.began))
