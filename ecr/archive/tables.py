"""The output tables: their schemas, and their rows."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ecr.archive.records import Record
from ecr.errors import BadRecord
from ecr.inference.results import Article

_ORIGIN = [("source_file", pa.string()), ("source_position", pa.int64())]
_ARGUMENT = pa.struct([("role", pa.string()), ("start", pa.int32()), ("end", pa.int32()), ("text", pa.string())])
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
            ("start", pa.int32()),
            ("end", pa.int32()),
            ("trigger", pa.string()),
            ("type", pa.string()),
            ("score", pa.float64()),
            ("core_sentence", pa.string()),
            ("arguments", pa.list_(_ARGUMENT)),
            ("sentence_start", pa.int32()),
            ("sentence_end", pa.int32()),
        ]
    ),
    "rejects": pa.schema([*_ORIGIN, ("reason", pa.string())]),
}


class Entry(NamedTuple):
    file: str
    position: int
    record: Record | BadRecord
    status: str
    duplicate_of: str | None = None


def mentions_table(records: Iterable[Record], articles: Iterable[Article]) -> pa.Table:
    rows = [
        {
            "mention_id": f"{record.document.id}-m{number}",
            "article_id": record.document.id,
            "source_id": record.source_id,
            "chain_id": f"{record.document.id}-c{mention.chain}",
            "start": mention.start,
            "end": mention.end,
            "trigger": mention.trigger,
            "type": mention.type,
            "score": mention.score,
            "core_sentence": mention.core_sentence,
            "arguments": [
                (argument.role, argument.start, argument.end, argument.text) for argument in mention.arguments
            ],
            "sentence_start": mention.sentence_start,
            "sentence_end": mention.sentence_end,
        }
        for record, article in zip(records, articles, strict=True)
        for number, mention in enumerate(article.mentions)
    ]
    return pa.Table.from_pylist(rows, SCHEMAS["mentions"])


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
    arguments = [[argument | {"text": None} for argument in row] for row in mentions["arguments"].to_pylist()]
    return {
        "articles": _with(articles, text=None, title=None, date_text=None),
        "mentions": _with(mentions, trigger=None, core_sentence=None, arguments=arguments),
        "rejects": _with(rejects, reason=pc.replace_substring_regex(rejects["reason"], r"(?s)(;|: | \().*", "")),
    }


def parquet_bytes(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def _with(table: pa.Table, **changes: Any) -> pa.Table:
    columns = {name: pa.nulls(len(table), pa.string()) if new is None else new for name, new in changes.items()}
    return pa.table({name: columns.get(name, table[name]) for name in table.column_names}, table.schema)
