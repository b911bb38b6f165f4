"""Scans an archive in segments. The output folder keeps them, so a later job scans only the files that are new."""

import hashlib
import json
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, count, islice
from typing import Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from ecr import __version__
from ecr.archive.stream import Archive, Place, RawRow
from ecr.archive.tables import parquet_bytes
from ecr.ragged import under_budget
from ecr.storage.paths import version_of
from ecr.survey.scan import SCAN, scan

log = logging.getLogger(__name__)

_CHUNK_BYTES = 1 << 20
_SEGMENT_ROWS, _SEGMENT_SECONDS = 20_000, 15

Mapper = Callable[[Callable[[list[RawRow]], pa.Table], Iterable[list[RawRow]]], Iterator[pa.Table]]
"""Like `map`, and perhaps in parallel."""


class Notes(Protocol):
    def read_note(self, name: str) -> bytes | None: ...
    def write_note(self, name: str, data: bytes) -> None: ...


class Segments:
    def __init__(self, archive: Archive, finds_copies: bool, notes: Notes | None, mapper: Mapper = map) -> None:
        self._archive, self._finds_copies, self._notes, self._mapper = archive, finds_copies, notes, mapper
        self._versions = [f"{path} {version_of(path)}" for path in archive.files]
        self._bytes_before = [0, *accumulate(path.stat().st_size for path in archive.files)]
        self.touched_file: str | None = None
        """The first file that was written to since it was scanned."""

    def read(self, limit: int | None) -> Iterator[pa.Table]:
        """A row for each record, up to the limit."""
        start, rows = Place(), 0
        for number in count():
            if rows == limit or start.file == len(self._versions):
                return
            if not (kept := self._kept(number, start)):
                break
            table, start = kept[0][: limit and limit - rows], kept[1]
            rows += len(table)
            yield table
        yield from self._scan(number, start, rows, limit)

    def _scan(self, number: int, start: Place, rows: int, limit: int | None) -> Iterator[pa.Table]:
        last_rows: deque[RawRow] = deque()

        def chunks() -> Iterator[list[RawRow]]:
            wanted = islice(self._archive.rows(start), limit and limit - rows)
            for chunk in under_budget(wanted, lambda row: len(row.data) + 100, _CHUNK_BYTES):
                last_rows.append(chunk[-1])
                yield chunk

        tables, since, end = [SCAN.empty_table()], time.monotonic(), start
        for table in self._mapper(partial(scan, self._archive.fields, self._finds_copies), chunks()):
            tables.append(table)
            rows, last = rows + len(table), last_rows.popleft()
            end = Place(last.place.file, last.place.rows + 1)
            if sum(map(len, tables)) >= _SEGMENT_ROWS or time.monotonic() - since >= _SEGMENT_SECONDS:
                yield self._keep(number, start, end, tables)
                tables, since, start, number = tables[:1], time.monotonic(), end, number + 1
                share = (self._bytes_before[end.file] + last.offset) / self._bytes_before[-1]
                log.info(f"Surveyed {rows:,} records, {share:.0%} of the input")
        yield self._keep(number, start, end if rows == limit else Place(len(self._versions)), tables)

    def _keep(self, number: int, start: Place, end: Place, tables: list[pa.Table]) -> pa.Table:
        table = pa.concat_tables(tables)
        if self._notes:
            label = json.dumps([self._key(start), end, self._versions[start.file : end.file + bool(end.rows)]])
            self._notes.write_note(f"survey-{number}", parquet_bytes(table.replace_schema_metadata({"label": label})))
        return table

    def _kept(self, number: int, start: Place) -> tuple[pa.Table, Place] | None:
        if not (self._notes and (note := self._notes.read_note(f"survey-{number}"))):
            return None
        try:
            table = pq.ParquetFile(pa.BufferReader(note)).read(use_threads=False)
        except (pa.ArrowException, OSError):  # A damaged note is as good as none.
            return None
        key, end, versions = json.loads(table.schema.metadata[b"label"])
        if key != self._key(start):
            return None
        for file, version in enumerate(versions, start.file):
            if self._versions[file : file + 1] != [version]:
                self.touched_file = version.rpartition(" ")[0]
                return None
        return table.replace_schema_metadata(), Place(*end)

    def _key(self, start: Place) -> str:
        identity = f"{__version__} {self._archive.options.model_dump_json()} {self._finds_copies} {tuple(start)}"
        return hashlib.sha256(identity.encode()).hexdigest()
