"""The output folder. It always holds the results of a whole prefix of the input, so a run can resume after any kill."""

import json
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, Self

import pyarrow as pa
from pydantic import BaseModel, Field

from ecr import __version__
from ecr.archive.layout import (
    FORMAT_VERSION,
    LINKING,
    MANIFEST,
    NOTES,
    STAGED_INPUTS,
    STAGED_MANIFEST,
    STAGING,
    not_ours,
    parse_part,
    part_name,
    saved_manifest,
)
from ecr.archive.tables import SCHEMAS, parquet_bytes, read_table
from ecr.errors import UserError
from ecr.storage.paths import AnyPath, names_in, read_if_there
from ecr.storage.writers import writer_for

_LONG_LISTS = {"inputs", "passed_over", "links"}
_COUNTS = ("read", "processed", "duplicate", "filtered", "rejected")
_TOTALS = ("words", "mentions", "chains", "unread_dates")


@dataclass(frozen=True)
class Results:
    """Those of some consecutive records."""

    first: int
    tables: dict[str, pa.Table]
    tally: Counter[str]
    engine: str = ""
    began: float = 0.0
    """The time at which the model began on them."""
    examples: dict[str, str] = field(default_factory=dict)
    """Of what went wrong, for the closing summary."""
    files: dict[str, pa.Buffer] = field(default_factory=dict)
    """Tables that are Parquet already. With any, these results make a part of their own."""

    @property
    def nbytes(self) -> int:
        return sum(table.nbytes for table in self.tables.values()) + sum(map(len, self.files.values()))

    def as_files(self) -> Self:
        files = {name: pa.py_buffer(parquet_bytes(rows)) for name, rows in self.tables.items() if len(rows)}
        return replace(
            self, tables={name: rows.schema.empty_table() for name, rows in self.tables.items()}, files=files
        )


def parts_of(results: Sequence[Results]) -> list[list[Results]]:
    """At least one."""
    return [list(part) for _, part in groupby(results, lambda result: result.first if result.files else None)] or [[]]


class Written(NamedTuple):
    results: Sequence[Results]
    files: list[str]


class Links(BaseModel):
    """What linking has made."""

    parts: int
    """How many of the run's parts it covers."""
    files: list[str]
    linker: str = ""
    counts: dict[str, int] = {}


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    ecr_version: str = __version__
    model: str
    settings: dict[str, Any]
    """All that changes the results."""
    engines: list[str] = []
    inputs: list[str] = []
    passed_over: list[str] = []
    surveyed: int = 0
    """How many records the run has seen. Their ids and originals are fixed."""
    surveyed_files: int = 0
    """How many files it has seen to their ends."""
    input_digest: str = ""
    settled: int = 0
    """How many articles had been published when the input last grew."""
    counts: dict[str, int] = Field(default_factory=lambda: dict.fromkeys(_COUNTS, 0))
    totals: dict[str, int] = Field(default_factory=lambda: dict.fromkeys(_TOTALS, 0))
    parts: int = 0
    files: list[str] = []
    links: Links | None = None


class OutputFolder:
    """While a run is unfinished, its manifest stays in the staging folder, and says which files count.

    That copy is rewritten for each part, so it is kept small: the lists of inputs and links are saved beside it,
    once, and the list of files is a bit mask of each table's parts.
    """

    def __init__(self, path: AnyPath, fresh: Manifest) -> None:
        self.path, self._writer = path, writer_for(path)
        saved = _read_manifest(path)
        self.manifest = saved if saved and saved.parts else fresh  # A run that published nothing binds no one.
        for name, value in fresh.settings.items():
            if not _allows(self.manifest.settings, name, value):
                before = self.manifest.settings.get(name)
                change = f"another model or other types ({self.manifest.model})" if name == "model_fingerprint" else ""
                change = change or f"{name} {before}, not {value}"
                raise UserError(f"{path} was begun with {change}; choose another folder")
        self.manifest.settings = fresh.settings
        self._unrecorded_parts()
        self._masks = dict.fromkeys(SCHEMAS, 0)
        self._mark(self.manifest.files)

    def begin(self) -> None:
        """Marks the run as unfinished, and removes what a killed run published but did not record."""
        self._write_json(STAGED_INPUTS, self.manifest.model_dump(include=_LONG_LISTS))
        self._save_progress()
        self._writer.remove(MANIFEST)
        self._remove_unrecorded_parts()

    def publish(self, results: Sequence[Results]) -> None:
        self.record([self.write_parts(self.manifest.parts, results)])

    def write_parts(self, first: int, results: Sequence[Results]) -> Written:
        """Any thread may call this. The files count for nothing until they are recorded.

        A part has one file for each table with rows. The first part has all tables, so that each has a schema.
        """
        files = {}
        for number, part in enumerate(parts_of(results), first):
            for table, schema in SCHEMAS.items():
                rows = pa.concat_tables([schema.empty_table(), *(result.tables[table] for result in part)])
                if (ready := part[0].files.get(table) if part else None) or len(rows) or not number:
                    files[part_name(table, number)] = ready or parquet_bytes(rows)
        self._writer.write_all(files, STAGING)
        return Written(results, list(files))

    def record(self, batches: Sequence[Written]) -> None:
        manifest = self.manifest
        for results, files in batches:
            for result in results:
                if result.first != manifest.counts["read"]:
                    raise RuntimeError(f"expected results from record {manifest.counts['read']}, not {result.first}")
                manifest.counts = {name: manifest.counts[name] + result.tally[name] for name in _COUNTS}
                manifest.totals = {name: manifest.totals[name] + result.tally[name] for name in _TOTALS}
                manifest.engines = sorted({*manifest.engines, result.engine})
            manifest.parts += len(parts_of(results))
            manifest.files += files
            self._mark(files)
        self._save_progress()

    def finish(self) -> None:
        if not self.manifest.parts:
            self.publish([])
        self._remove_unrecorded_parts()  # The last write of a job that lost its lease.
        self._write_json(MANIFEST, self.manifest.model_dump())
        self._writer.remove(STAGED_MANIFEST)  # First, since it is no use without the rest.
        self._writer.remove_folder(STAGING)

    def record_links(self, links: Links | None) -> None:
        """In the manifest of a finished run."""
        self.manifest.links = links
        self._write_json(MANIFEST, self.manifest.model_dump(), LINKING)

    def read_columns(self, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        """The table's published files, one at a time and in order."""
        names = [name for name in self.manifest.files if name.startswith(f"{table}/")]
        return (read_table(self.path / name, columns) for name in names)

    def read_note(self, name: str) -> bytes | None:
        return read_if_there(self.path / NOTES / f"{name}.note")

    def write_note(self, name: str, data: bytes) -> None:
        """Keeps something for later jobs on this folder, whether or not a run has begun or finished."""
        self._writer.write(f"{NOTES}/{name}.note", data, NOTES)

    def _mark(self, files: Sequence[str]) -> None:
        for table, number in filter(None, map(parse_part, files)):
            self._masks[table] |= 1 << number

    def _unrecorded_parts(self) -> set[str]:
        """Stops if a recorded one is lost."""
        there = {f"{table}/{name}" for table in SCHEMAS for name in names_in(self.path / table)}
        if lost := [file for file in self.manifest.files if file not in there]:
            raise UserError(f"{self.path} has lost {lost[0]}; choose another folder")
        return set(filter(parse_part, there.difference(self.manifest.files)))

    def _remove_unrecorded_parts(self) -> None:
        for name in self._unrecorded_parts():
            self._writer.remove(name)

    def _save_progress(self) -> None:
        progress = self.manifest.model_dump(exclude={"files", *_LONG_LISTS})
        masks = {table: f"{mask:x}" for table, mask in self._masks.items()}
        # The nonce gives each save an ETag of its own, which a job that lost its lease cannot match.
        self._write_json(STAGED_MANIFEST, progress | {"part_masks": masks, "nonce": uuid.uuid4().hex})

    def _write_json(self, name: str, value: dict[str, Any], drafts: str = STAGING) -> None:
        self._writer.write(name, (json.dumps(value, indent=2) + "\n").encode(), drafts)


def _read_manifest(folder: AnyPath) -> Manifest | None:
    if (saved := saved_manifest(folder)) is None:
        return None
    try:
        if masks := saved.get("part_masks"):
            bits = {table: f"{int(mask, 16):0{saved['parts']}b}"[::-1] for table, mask in masks.items()}
            saved["files"] = [part_name(t, n) for n in range(saved["parts"]) for t in bits if bits[t][n] == "1"]
            saved |= json.loads((folder / STAGED_INPUTS).read_bytes())
        return Manifest.model_validate(saved)
    except (ValueError, LookupError, TypeError):
        raise not_ours(folder) from None


def _allows(saved: dict[str, Any], name: str, value: object) -> bool:
    """A setting that is newer than the folder was off. Copies may be looked for from here on, or not."""
    if name in saved:
        return saved[name] == value
    return value is None or value is False or name == "keep_duplicates"
