"""An archive as one stream of records, in an order that every run repeats."""

import hashlib
import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ecr.archive.dates import proven_order
from ecr.archive.fields import Fields
from ecr.archive.formats.catalogue import read_rows
from ecr.archive.options import ReadOptions
from ecr.archive.records import Record, read_record
from ecr.errors import BadLayout, BadRecord, UserError

_SAMPLE = 100


@dataclass(frozen=True, slots=True)
class Entry:
    number: int
    """How many entries come before it."""
    file: str
    position: int
    record: Record | BadRecord
    digest: str
    """Stands for this entry and all before it, so a resumed run can tell that its input has not changed."""
    share_read: float

    @property
    def size(self) -> int:
        """Roughly, in characters."""
        return 200 + (self.record.document.size if isinstance(self.record, Record) else 0)


@dataclass(frozen=True)
class Archive:
    files: list[Path]
    options: ReadOptions

    def entries(self) -> Iterator[Entry]:
        total, done, digest = sum(path.stat().st_size for path in self.files) or 1, 0, hashlib.sha256()
        numbers = itertools.count()
        with closing(sqlite3.connect("")) as seen:  # A temporary database, which spills to disk.
            seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")
            for path in self.files:
                name = os.fsencode(path).decode(errors="replace")
                for position, record, offset in self._records(path):
                    if isinstance(record, Record):
                        record = _with_unique_id(record, seen)
                    digest.update(ascii((position, _fingerprint(record))).encode())
                    yield Entry(next(numbers), name, position, record, digest.hexdigest(), (done + offset) / total)
                done += path.stat().st_size

    def check_layout(self) -> None:
        """Stops at once if no file seems to hold texts, or if a field that the user named is nowhere."""
        fields, problem = Fields(self.options), None
        missing = dict(fields.chosen)
        for path in self.files:
            for (position, row), _ in itertools.islice(read_rows(path, self.options.encoding, fields), _SAMPLE):
                if isinstance(row, dict):
                    values = fields.values_of(row)
                    missing = {field: name for field, name in missing.items() if fields.is_absent(values, field)}
                    if not (missing or fields.is_absent(values, "text")):
                        return
                    field, name = next(iter(missing.items()), ("text", ""))
                    row = fields.no_text_among(row) if field == "text" else BadLayout(f"no field {name!r}")
                if isinstance(row, BadLayout):
                    problem = problem or f"{path}:{position}: {row}"
        if problem:
            raise UserError(problem)

    def _records(self, path: Path) -> Iterator[tuple[int, Record | BadRecord, int]]:
        fields, date_order = Fields(self.options), cache(lambda: proven_order(self._date_spellings(path)))
        for (position, row), offset in read_rows(path, self.options.encoding, fields):
            try:
                yield position, row if isinstance(row, BadRecord) else read_record(row, fields, date_order), offset
            except BadRecord as error:
                yield position, error.with_traceback(None), offset

    def _date_spellings(self, path: Path) -> Iterator[str]:
        fields = Fields(self.options)
        for (_, row), _ in read_rows(path, self.options.encoding, fields):
            with suppress(BadRecord):
                if isinstance(row, dict) and (spelling := fields.string(fields.values_of(row), "date")):
                    yield spelling


def _with_unique_id(record: Record, seen: sqlite3.Connection) -> Record:
    """Records with the same id and text are numbered, in order of file and position."""
    query = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"
    [(count,)] = seen.execute(query, [record.document.id])
    return (
        replace(record, document=replace(record.document, id=f"{record.document.id}.{count}")) if count > 1 else record
    )


def _fingerprint(record: Record | BadRecord) -> object:
    """What the input itself says of a record. The article's id stands for its source id and text."""
    if isinstance(record, BadRecord):
        return None
    mentions = record.document.mentions and [
        (m.start, m.end, m.type, m.arguments and [(a.role, a.start, a.end) for a in m.arguments])
        for m in record.document.mentions
    ]
    return record.document.id, mentions, record.date_text, record.title, record.url, record.outlet, record.language
