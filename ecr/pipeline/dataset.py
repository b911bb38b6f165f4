"""Maps a user's own Ray dataset of articles to a dataset of mentions."""

from functools import partial
from pathlib import Path

import pyarrow as pa
import ray

from ecr.archive.fields import Fields
from ecr.archive.options import ReadOptions
from ecr.archive.records import read_record
from ecr.archive.tables import mentions_table
from ecr.choices import Pools, Precision
from ecr.errors import BadRecord, EmptyText, UserError
from ecr.models.folder import read_model
from ecr.own_types import TypesSource
from ecr.pipeline.actors import Assignment, add_pools
from ecr.pipeline.plan import Devices, plan_pools
from ecr.pipeline.work import Work

_CPU_ROWS, _GPU_ROWS = 32, 512


def resolve_dataset(
    articles: ray.data.Dataset,
    model: str | Path = "fast",
    *,
    types: TypesSource | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    workers: int | None = None,
    pools: Pools = "auto",
    precision: Precision | None = None,
) -> ray.data.Dataset:
    """A lazy dataset with the rows that `ecr run` would write to `mentions/`.

    An article with an empty text, or in another language, has no mentions. Any other bad row raises an error.
    """
    if workers is not None and workers < 1:
        raise UserError("workers must be at least 1")
    files, devices = read_model(model, types), Devices.of_cluster()
    if not (plan := plan_pools(devices, workers, pools)):
        raise UserError("the Ray cluster has no CPUs or GPUs yet")
    rows = _GPU_ROWS if devices.gpus else _CPU_ROWS
    start = partial(_start, Fields(ReadOptions(text_field=text_field, id_field=id_field)))
    # Small blocks reach all actors, even if the dataset came as one.
    blocks = articles.repartition(target_num_rows_per_block=rows)
    return add_pools(blocks, Assignment(files, precision, start, _finish).shared(), plan, rows)


def _start(fields: Fields, block: pa.Table) -> Work:
    records = []
    for row in block.to_pylist():
        try:
            records.append(read_record(row, fields))
        except EmptyText:
            continue
        except BadRecord as error:
            raise BadRecord(f"the row with id {fields.raw(fields.values_of(row), 'id')!r}: {error}") from None
    return Work([record for record in records if record.is_wanted])


def _finish(work: Work) -> pa.Table:
    return mentions_table(work.records, work.state)
