"""All the sketches of a job, kept on disk, and the copies among them."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import duckdb
import pyarrow as pa

from ecr.copies.originals import Originals
from ecr.copies.sketch import Label

SKETCHES = pa.schema(
    [
        ("number", pa.int64()),
        ("article_id", pa.string()),
        ("sketch", pa.binary()),
        ("date", pa.date32()),
        ("settled", pa.bool_()),
    ]
)
_ARTICLES = SKETCHES.append(pa.field("words", pa.int64()))
_KEYS = pa.schema([("number", pa.int64()), ("keys", pa.list_(pa.int64()))])
_COPIES = pa.schema([("number", pa.int64()), ("original", pa.string())])

_BATCH_ROWS = 8192
DUCKDB: dict[str, Any] = {
    "memory_limit": "256MB",
    "threads": "1",
    "preserve_insertion_order": "false",
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
}
# An article that shares no key is neither a copy nor an original, and is never unpacked.
_CANDIDATES = """
    SELECT number, article_id, sketch, settled FROM articles
    WHERE number IN (
        SELECT number FROM keys WHERE key IN (SELECT key FROM keys GROUP BY key HAVING count(*) > 1)
    )
    ORDER BY settled DESC, date NULLS LAST, words DESC, article_id
"""


class CopyIndex:
    """A context manager. Its scratch files lie in a folder of their own under `folder`, and go when it closes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            self._scratch = Path(stack.enter_context(TemporaryDirectory(prefix="copies-", dir=self._folder)))
            self._database = stack.enter_context(duckdb.connect(self._scratch / "index.duckdb", config=dict(DUCKDB)))
            self._database.execute("SET enable_progress_bar = false")
            self._database.from_arrow(_ARTICLES.empty_table()).create("articles")
            self._database.execute("CREATE TABLE keys (number BIGINT, key BIGINT)")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add(self, batch: pa.Table) -> None:
        """`batch` has the columns of `SKETCHES`. A settled row is an original that has already been published."""
        labels = [Label.unpack(sketch) for sketch in batch["sketch"].to_pylist()]
        words = [label.words for label in labels]
        keys = [list({int.from_bytes(label.digest[:7]), *label.keys}) for label in labels]
        articles = pa.table([*batch.select(SKETCHES.names).columns, words], schema=_ARTICLES)
        self._database.from_arrow(articles).insert_into("articles")
        keyed = self._database.from_arrow(pa.table([batch["number"], keys], schema=_KEYS))
        keyed.project("number, unnest(keys)").insert_into("keys")

    def copies(self) -> Iterator[tuple[int, str]]:
        """Each copy's number, in rising order, with the id of its original."""
        self._database.execute("CREATE OR REPLACE TABLE copies (number BIGINT, original VARCHAR)")
        path = self._scratch / "originals.sqlite"
        with closing(Originals(path)) as originals:
            for rows in self._batches(_CANDIDATES):
                placed = [(number, originals.place(*article)) for number, *article in rows]
                found = pa.table(list(zip(*placed, strict=True)), schema=_COPIES).drop_null()
                self._database.from_arrow(found).insert_into("copies")
        path.unlink()
        for rows in self._batches("SELECT number, original FROM copies ORDER BY number"):
            yield from rows

    def _batches(self, query: str) -> Iterator[list[tuple[Any, ...]]]:
        with self._database.cursor() as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(_BATCH_ROWS):
                yield rows
