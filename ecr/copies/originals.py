"""The originals met so far, on disk, filed so that each new article is compared with only a few."""

import sqlite3
from collections import Counter
from functools import lru_cache
from pathlib import Path

from ecr.copies.compare import is_near_copy
from ecr.copies.sketch import Label, Sketch

_PER_KEY = 4
_SETUP = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -65536;  -- KiB
    CREATE TABLE originals (rank INTEGER PRIMARY KEY, article_id TEXT, sketch BLOB);
    CREATE TABLE keys (key INTEGER, rank INTEGER, PRIMARY KEY (key, rank)) WITHOUT ROWID;
    CREATE TABLE texts (digest BLOB PRIMARY KEY, original TEXT) WITHOUT ROWID;
"""


class Originals:
    """Give it articles from the most preferred to the least. Each is a copy of an earlier original, or becomes one."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript(_SETUP)
        self._original = lru_cache(maxsize=1024)(self._read_original)

    def close(self) -> None:
        self._database.close()

    def place(self, article_id: str, sketch: bytes, settled: bool) -> str | None:
        """The id of the article's original, if it is a copy."""
        label = Label.unpack(sketch)
        if seen := self._database.execute("SELECT original FROM texts WHERE digest = ?", [label.digest]).fetchone():
            return None if settled else seen[0]
        ranks, free_keys = self._look_up(label)
        original = None if settled else self._first_match(sketch, ranks)
        self._database.execute(
            "INSERT INTO texts VALUES (?, ?)", [label.digest, article_id if original is None else original]
        )
        if original is None and free_keys:
            rank = self._database.execute("INSERT INTO originals VALUES (NULL, ?, ?)", [article_id, sketch]).lastrowid
            self._database.executemany("INSERT INTO keys VALUES (?, ?)", [(key, rank) for key in free_keys])
        return original

    def _look_up(self, label: Label) -> tuple[set[int], set[int]]:
        """The originals to compare with, and the keys with room. A template's full key gives way to a narrower one."""
        keys = set(label.keys)
        filed = self._filed_under(keys)
        if full := _full_keys(filed):
            narrower = {key ^ label.body << 31 for key in full} - keys
            filed += self._filed_under(narrower)
            keys = (keys | narrower) - _full_keys(filed)
        return {rank for _, rank in filed}, keys

    def _filed_under(self, keys: set[int]) -> list[tuple[int, int]]:
        marks = ",".join("?" * len(keys))
        return self._database.execute(f"SELECT key, rank FROM keys WHERE key IN ({marks})", list(keys)).fetchall()

    def _first_match(self, sketch: bytes, ranks: set[int]) -> str | None:
        if ranks:
            copy = Sketch.unpack(sketch)
            for article_id, original in map(self._original, sorted(ranks)):
                if is_near_copy(copy, original):
                    return article_id
        return None

    def _read_original(self, rank: int) -> tuple[str, Sketch]:
        query = "SELECT article_id, sketch FROM originals WHERE rank = ?"
        article_id, sketch = self._database.execute(query, [rank]).fetchone()
        return article_id, Sketch.unpack(sketch)


def _full_keys(filed: list[tuple[int, int]]) -> set[int]:
    return {key for key, count in Counter([key for key, _ in filed]).items() if count >= _PER_KEY}
