"""Goes through a run's files in bounded memory."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa

from ecr.ordered import Item, Result, on_threads

_THREADS = 3
_FOLD_ROWS = 400_000


def read_ahead(read: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    return on_threads(read, items, _THREADS)


class Fold:
    """Gathers rows, and keeps them few by applying `shrink` now and then."""

    def __init__(self, schema: pa.Schema, shrink: Callable[[pa.Table], pa.Table]) -> None:
        self._tables, self._shrink, self._added = [schema.empty_table()], shrink, 0

    def add(self, rows: pa.Table) -> None:
        self._tables.append(rows)
        self._added += len(rows)
        if self._added >= _FOLD_ROWS:
            self._tables, self._added = [self.result().combine_chunks()], 0

    def result(self) -> pa.Table:
        return self._shrink(pa.concat_tables(self._tables))
