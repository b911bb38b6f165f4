"""What the survey notes of each record. It holds no article text."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, get_args

import pyarrow as pa

from ecr.archive.dates import readings
from ecr.archive.fields import Fields
from ecr.archive.records import Record
from ecr.archive.stream import RawRow
from ecr.choices import DateOrder
from ecr.copies.sketch import sketch
from ecr.errors import BadRecord

SCAN = pa.schema(
    [
        ("file", pa.int32()),
        ("fingerprint", pa.binary()),
        ("status", pa.string()),
        ("article_id", pa.string()),
        ("size", pa.int64()),
        ("date", pa.date32()),
        ("ambiguous_days", pa.struct([(order, pa.date32()) for order in get_args(DateOrder)])),
        ("sketch", pa.binary()),
    ]
)


def scan(fields: Fields, finds_copies: bool, rows: Sequence[RawRow]) -> pa.Table:
    return pa.Table.from_pylist([_note(row, row.parse(fields), finds_copies) for row in rows], SCAN)


def fingerprint(position: int, record: Record | BadRecord) -> bytes:
    return blake2b(ascii((position, essence(record))).encode(), digest_size=12).digest()


def essence(record: Record | BadRecord) -> object:
    """What the input itself says of a record. The article's id stands for its source id and text."""
    if isinstance(record, BadRecord):
        return None
    mentions = record.document.mentions and [
        (m.start, m.end, m.type, m.arguments and [(a.role, a.start, a.end) for a in m.arguments])
        for m in record.document.mentions
    ]
    return record.document.id, mentions, record.date_text, record.title, record.url, record.outlet, record.language


def _note(row: RawRow, record: Record | BadRecord, finds_copies: bool) -> dict[str, Any]:
    note = {"file": row.place.file, "fingerprint": fingerprint(row.position, record), "status": "rejected", "size": 0}
    if isinstance(record, BadRecord):
        return note
    document = record.document
    # A record that brings mentions must get them back, so it is never a copy.
    may_be_copy = finds_copies and record.is_wanted and document.mentions is None
    return note | {
        "status": "processed" if record.is_wanted else "filtered",
        "article_id": document.id,
        "size": document.size if record.is_wanted else 0,
        "date": record.date,
        "ambiguous_days": (not record.date and readings(record.date_text or "")) or None,
        "sketch": sketch(document.text) if may_be_copy else None,
    }
