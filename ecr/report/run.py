"""Reads the tables of a finished run, a few files at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from ecr.archive.layout import MANIFEST, NOTES, STAGED_MANIFEST, STAGING, parse_part, part_name, saved_manifest
from ecr.archive.output import Manifest
from ecr.errors import UserError
from ecr.linking.tables import linked_files
from ecr.ordered import on_threads
from ecr.storage.paths import AnyPath, names_in, read_if_there

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = 3
_FOLD_ROWS = 400_000


class Part(NamedTuple):
    articles: AnyPath
    mentions: AnyPath | None


class Run:
    def __init__(self, folder: AnyPath) -> None:
        self.folder, self.manifest = folder, _finished_manifest(folder)
        self.linked = linked_files(folder)
        files = set(self.manifest.files)
        self.parts = [
            Part(folder / name, folder / mentions if (mentions := part_name("mentions", part[1])) in files else None)
            for name in self.manifest.files
            if (part := parse_part(name)) and part[0] == "articles"
        ]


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


def _finished_manifest(folder: AnyPath) -> Manifest:
    names = set() if isinstance(folder, Path) and not folder.is_dir() else names_in(folder)
    has_begun = MANIFEST not in names and names & {STAGING, NOTES}
    if has_begun or (STAGING in names and read_if_there(folder / STAGED_MANIFEST) is not None):
        raise UserError(f"the run in {folder} is unfinished; let it end, or give the same `ecr run` command to resume")
    if not names >= {MANIFEST, "articles"}:
        raise UserError(f"{folder} is not an output folder of `ecr run`")
    try:
        return Manifest.model_validate(saved_manifest(folder))
    except ValidationError:
        raise UserError(f"{folder / MANIFEST} is damaged") from None
