"""Parquet, read a few rows at a time and only in the columns that we use."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ecr.archive.fields import Fields
from ecr.archive.formats.rows import LONGEST_LINE, Row
from ecr.errors import BadRecord

_BATCH_ROWS = 128
_BUFFER_BYTES = 1 << 20


def read_parquet(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    table = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    names = table.schema_arrow.names
    if not any(map(fields.is_text, names)):
        raise fields.no_text_among(names)
    batches = table.iter_batches(_BATCH_ROWS, columns=list(filter(fields.is_known, names)), use_threads=False)
    yield from enumerate((row for batch in batches for row in _python_rows(batch)), 1)


def _python_rows(batch: pa.RecordBatch) -> Iterator[dict[str, Any] | BadRecord]:
    try:
        if batch.nbytes > LONGEST_LINE:
            raise ValueError(f"it is larger than {LONGEST_LINE:,} bytes")
        yield from batch.to_pylist(maps_as_pydicts="lossy")
    except (ValueError, OverflowError) as error:
        if len(batch) == 1:
            yield BadRecord(f"the row holds a value that cannot be read: {error}")
        else:
            for number in range(len(batch)):
                yield from _python_rows(batch.slice(number, 1))
