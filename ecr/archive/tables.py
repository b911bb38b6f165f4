"""The output tables: their schemas, and their rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ecr.archive.records import Record
from ecr.errors import BadRecord, UserError
from ecr.inference.resolved import MENTIONS, Resolved
from ecr.linking.sketch import SKETCHES
from ecr.ragged import bounds_of, first_of_run
from ecr.storage.paths import AnyPath

_ORIGIN = [("source_file", pa.string()), ("source_position", pa.int64())]
_RECORD_COLUMNS = ("source_id", "date", "date_text", "title", "url", "outlet", "language")

SCHEMAS = {
    "articles": pa.schema(
        [
            ("article_id", pa.string()),
            *((name, pa.date32() if name == "date" else pa.string()) for name in _RECORD_COLUMNS),
            *_ORIGIN,
            ("status", pa.string()),
            ("duplicate_of", pa.string()),
            ("text", pa.string()),
        ]
    ),
    "mentions": pa.schema(
        [
            ("mention_id", pa.string()),
            ("article_id", pa.string()),
            ("source_id", pa.string()),
            ("chain_id", pa.string()),
            *(field for field in MENTIONS if field.name not in ("article", "chain")),
        ]
    ),
    "rejects": pa.schema([*_ORIGIN, ("reason", pa.string())]),
    "sketches": SKETCHES,
}


class Entry(NamedTuple):
    file: str
    position: int
    record: Record | BadRecord
    status: str
    duplicate_of: str | None = None


def mentions_table(records: Sequence[Record], batches: Sequence[Resolved]) -> pa.Table:
    """The batches hold the records' results, in order."""
    found = pa.Table.from_batches([batch.mentions for batch in batches], MENTIONS).combine_chunks()
    firsts = bounds_of([len(batch.texts) for batch in batches])[:-1]
    article = found["article"].to_numpy() + np.repeat(firsts, [len(batch.mentions) for batch in batches])
    article_id = pa.array([record.document.id for record in records], pa.string()).take(article)

    def numbered(mark: str, numbers: Any) -> pa.Array:
        return pc.binary_join_element_wise(article_id, pc.cast(numbers, pa.string()), mark)

    ids = {
        "mention_id": numbered("-m", np.arange(len(article)) - first_of_run(article)),
        "article_id": article_id,
        "source_id": pa.array([record.source_id for record in records], pa.string()).take(article),
        "chain_id": numbered("-c", found["chain"]),
    }
    return pa.table(dict(zip(found.column_names, found.columns, strict=True)) | ids, SCHEMAS["mentions"])


def input_tables(entries: Sequence[Entry]) -> dict[str, pa.Table]:
    """`articles` and `rejects`. Each entry is in one of the two."""
    rows: dict[str, list[dict[str, Any]]] = {"articles": [], "rejects": []}
    for entry in entries:
        row: dict[str, Any] = {"source_file": entry.file, "source_position": entry.position}
        if isinstance(record := entry.record, Record):
            row |= {name: getattr(record, name) for name in _RECORD_COLUMNS}
            row |= {"article_id": record.document.id, "text": record.document.text}
            row |= {"status": entry.status, "duplicate_of": entry.duplicate_of}
            rows["articles"].append(row | {"language": record.language or record.detected_language})
        else:
            rows["rejects"].append(row | {"reason": str(record).encode(errors="replace").decode()})
    return {name: pa.Table.from_pylist(rows[name], SCHEMAS[name]) for name in rows}


def without_text(tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
    """Offsets stay. A reason loses its details, which may quote the record."""
    articles, mentions, rejects = tables["articles"], tables["mentions"], tables["rejects"]
    lists = mentions["arguments"].combine_chunks()
    arguments = pa.ListArray.from_arrays(
        lists.offsets, _with(pa.record_batch(lists.values), text=None).to_struct_array()
    )
    return tables | {
        "articles": _with(articles, text=None, title=None, date_text=None),
        "mentions": _with(mentions, trigger=None, core_sentence=None, arguments=arguments),
        "rejects": _with(rejects, reason=pc.replace_substring_regex(rejects["reason"], r"(?s)(;|: | \().*", "")),
    }


def parquet_bytes(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def read_table(path: AnyPath, columns: Sequence[str]) -> pa.Table:
    try:
        with path.open("rb") as file:
            return pq.ParquetFile(file, pre_buffer=False).read(list(columns), use_threads=False).select(columns)
    except FileNotFoundError:
        raise UserError(f"{path} is in the manifest, but is missing") from None
    except (pa.ArrowInvalid, KeyError, OSError) as error:
        if getattr(error, "filename", None):
            raise  # The storage's own, which names its place.
        raise UserError(f"{path} is damaged: {error}") from None


def _with(table: Any, **changes: Any) -> Any:
    """A table or a batch with some columns replaced. None stands for null strings."""
    for name, new in changes.items():
        column = pa.nulls(len(table), pa.string()) if new is None else new
        table = table.set_column(table.schema.get_field_index(name), table.schema.field(name), column)
    return table
