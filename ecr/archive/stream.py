"""An archive as one stream of raw rows, in an order that every run repeats. Workers make records of them."""

import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ecr.archive.dates import proven_order
from ecr.archive.fields import Fields
from ecr.archive.formats.catalogue import read_rows
from ecr.archive.options import ReadOptions
from ecr.archive.records import Record, read_record
from ecr.choices import DateOrder
from ecr.errors import BadLayout, BadRecord, UserError
from ecr.storage.paths import AnyPath, fetched_ahead

_SAMPLE = 100


class Place(NamedTuple):
    file: int = 0
    rows: int = 0
    """How many of that file's rows come before."""


class RawRow(NamedTuple):
    place: Place
    position: int
    offset: int
    """How many bytes of its file have been read."""
    data: bytes
    """Pickled by us, on its way to our own workers."""

    def parse(self, fields: Fields, order: DateOrder | None = None) -> Record | BadRecord:
        """`order` is the one that the file's dates prove."""
        row = pickle.loads(self.data)
        try:
            return row if isinstance(row, BadRecord) else read_record(row, fields, order)
        except BadRecord as error:
            return error.with_traceback(None)


@dataclass(frozen=True)
class Archive:
    files: Sequence[AnyPath]
    options: ReadOptions

    @cached_property
    def fields(self) -> Fields:
        return Fields(self.options)

    def name_of(self, file: int) -> str:
        return os.fsencode(str(self.files[file])).decode(errors="replace")

    def rows(self, start: Place) -> Iterator[RawRow]:
        for file, path in enumerate(fetched_ahead(self.files[start.file :]), start.file):
            rows = enumerate(read_rows(path, self.options.encoding, self.fields))
            for number, ((position, row), offset) in islice(rows, start.rows if file == start.file else 0, None):
                yield RawRow(Place(file, number), position, offset, _packed(row))

    def date_order(self, file: int) -> DateOrder | None:
        """The one that all of the file's dates allow."""
        return self.options.date_order or proven_order(self._date_spellings(self.files[file]))

    def check_layout(self) -> dict[str, list[str]]:
        """Which of the first readable row's names are our fields.

        Stops at once if no file seems to hold texts, or if a field that the user named is nowhere.
        """
        fields, problem = self.fields, None
        missing = dict(fields.chosen)
        for path in self.files:
            for (position, row), _ in islice(read_rows(path, self.options.encoding, fields), _SAMPLE):
                if isinstance(row, dict):
                    values = fields.values_of(row)
                    missing = {field: name for field, name in missing.items() if fields.is_absent(values, field)}
                    if not (missing or fields.is_absent(values, "text")):
                        return fields.found_in(row)
                    field, name = next(iter(missing.items()), ("text", ""))
                    row = fields.no_text_among(row) if field == "text" else BadLayout(f"no field {name!r}")
                if isinstance(row, BadLayout):
                    problem = problem or f"{path}:{position}: {row}"
        if problem:
            raise UserError(problem)
        return {}

    def _date_spellings(self, path: AnyPath) -> Iterator[str]:
        for (_, row), _ in read_rows(path, self.options.encoding, self.fields):
            with suppress(BadRecord):
                if isinstance(row, dict) and (spelling := self.fields.string(self.fields.values_of(row), "date")):
                    yield spelling


def _packed(row: object) -> bytes:
    try:
        return pickle.dumps(row)
    except RecursionError:
        return pickle.dumps(BadRecord("the record is nested too deeply"))
