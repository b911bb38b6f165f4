"""Each record's final id, and whether it is processed or is a copy. It is kept on disk, so memory stays flat."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ecr.archive.records import unique_id
from ecr.archive.stream import Archive, Place
from ecr.choices import DateOrder

log = logging.getLogger(__name__)

_TABLES = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -64000;
    CREATE TABLE roster (number INTEGER PRIMARY KEY, file, fingerprint, status, article_id, size, duplicate_of);
    CREATE TABLE seen (id TEXT PRIMARY KEY, count) WITHOUT ROWID;
    CREATE TABLE published (id TEXT PRIMARY KEY, is_original) WITHOUT ROWID;
"""
_WORTH_A_LINE = 20_000


class Fate(NamedTuple):
    number: int
    """How many records come before it."""
    fingerprint: bytes
    status: str
    article_id: str | None
    size: int
    """The model's work on it, in characters."""
    duplicate_of: str | None


class Roster:
    def __init__(self, archive: Archive, scratch: Path) -> None:
        self._archive, self._scratch = archive, scratch
        self._database = sqlite3.connect(scratch / "roster.sqlite")
        self._database.executescript(_TABLES)
        self._has_published = False
        self.date_orders: dict[int, DateOrder | None] = {}
        """For each file that has an ambiguous date, the order that its other dates prove."""

    def close(self) -> None:
        self._database.close()

    def settle(self, published: Iterable[tuple[str, str | None]]) -> None:
        """Articles, and the originals of copies, that were published before the input grew. None becomes a copy."""
        marks = (mark for name, original in published for mark in [(name, not original), (original or name, True)])
        self._has_published = (
            self._database.executemany("INSERT OR IGNORE INTO published VALUES (?, ?)", marks).rowcount > 0
        )

    def draw_up(self, findings: Iterable[pa.RecordBatch | pa.Table]) -> None:
        from ecr.copies.index import SKETCHES, CopyIndex  # Workers are spared the import of DuckDB.

        number = 0
        with CopyIndex(self._scratch) as index:
            for batch in findings:
                rows = [self._entered(number, row) for number, row in enumerate(batch.to_pylist(), number)]
                columns = ":number, :file, :fingerprint, :status, :article_id, :size"
                self._database.executemany(f"INSERT INTO roster VALUES ({columns}, NULL)", rows)
                index.add(pa.Table.from_pylist([row for row in rows if row["sketch"]], SKETCHES))
                number += len(rows)
            if number >= _WORTH_A_LINE:
                log.info(f"Looking for copies among {number:,} records")
            copied = "UPDATE roster SET status = 'duplicate', size = 0, duplicate_of = :original WHERE number = :number"
            self._database.executemany(copied, ({"number": n, "original": name} for n, name in index.copies()))

    def fates(self, first: int, stop: int) -> Iterator[Fate]:
        query = f"SELECT {', '.join(Fate._fields)} FROM roster WHERE number >= ? AND number < ? ORDER BY number"
        return map(Fate._make, self._database.execute(query, (first, stop)))

    def tally(self, first: int, stop: int) -> Counter[str]:
        """How many of those records have each status, and their `size`."""
        query = "SELECT status, count(*), sum(size) FROM roster WHERE number >= ? AND number < ? GROUP BY status"
        tally: Counter[str] = Counter()
        for status, count, size in self._database.execute(query, (first, stop)):
            tally.update({status: count, "read": count, "size": size})
        return tally

    def files_with_ambiguous_dates(self) -> list[str]:
        return [self._archive.name_of(file) for file, order in self.date_orders.items() if not order]

    def place_of(self, number: int) -> Place:
        query = """SELECT file, (SELECT count(*) FROM roster WHERE number < one.number AND file = one.file)
            FROM roster AS one WHERE number = ?"""
        return Place(*self._database.execute(query, [number]).fetchone())

    def _entered(self, number: int, row: dict[str, Any]) -> dict[str, Any]:
        row |= {"number": number, "settled": False}
        if row["article_id"]:
            query = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"
            [(count,)] = self._database.execute(query, [row["article_id"]])
            row["article_id"] = unique_id(row["article_id"], count)
        if days := row["ambiguous_days"]:
            if row["file"] not in self.date_orders:
                self.date_orders[row["file"]] = self._archive.date_order(row["file"])
            order = self.date_orders[row["file"]]
            row["date"] = order and days[order]
        query = "SELECT is_original FROM published WHERE id = ?"
        for (is_original,) in self._database.execute(query, [row["article_id"]]) if self._has_published else ():
            row |= {"settled": True} if is_original else {"sketch": None}
        return row
