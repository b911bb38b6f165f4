"""The output folder. It always holds the results of a whole prefix of the input, so a run can resume after any kill."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from ecr import __version__
from ecr.archive.layout import MANIFEST, STAGING, part_name
from ecr.archive.tables import SCHEMAS
from ecr.errors import UserError

FORMAT_VERSION = 1
_COUNTS = ("read", "processed", "duplicate", "filtered", "rejected")
_TOTALS = ("words", "mentions", "chains", "unread_dates")


@dataclass(frozen=True)
class Results:
    """Those of some consecutive records."""

    first: int
    tables: dict[str, pa.Table]
    tally: Counter[str]
    digest: str
    share_read: float
    engine: str = ""
    began: float = 0.0
    """The time at which the model began on them."""


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    ecr_version: str = __version__
    model: str
    settings: dict[str, Any]
    """All that changes the results."""
    engines: list[str] = []
    inputs: list[str] = []
    passed_over: list[str] = []
    input_digest: str = ""
    counts: dict[str, int] = Field(default_factory=lambda: dict.fromkeys(_COUNTS, 0))
    totals: dict[str, int] = Field(default_factory=lambda: dict.fromkeys(_TOTALS, 0))
    parts: int = 0
    files: list[str] = []


class OutputFolder:
    """While a run is unfinished, its manifest stays in the staging folder, and lists the files that count."""

    def __init__(self, path: Path, fresh: Manifest) -> None:
        self.path, self._staging = path, path / STAGING
        saved = next((file for file in (self._staging / MANIFEST, path / MANIFEST) if file.exists()), None)
        if not saved and any(entry != self._staging for entry in path.iterdir()):
            raise UserError(f"{path} holds files that are not from `ecr run`; choose a new or empty folder")
        self.manifest = _read_manifest(saved) if saved else fresh
        for name, value in fresh.settings.items():
            if (before := self.manifest.settings.get(name)) != value:
                raise UserError(f"{path} was begun with {name} {before}, not {value}; choose another folder")
        if lost := [file for file in self.manifest.files if not (path / file).exists()]:
            raise UserError(f"{path} has lost {lost[0]}; choose another folder")

    def begin(self) -> None:
        """Marks the run as unfinished, and removes what a killed run published but did not record."""
        self._staging.mkdir(exist_ok=True)
        self._save_manifest()
        (self.path / MANIFEST).unlink(missing_ok=True)
        for table in SCHEMAS:
            (self.path / table).mkdir(exist_ok=True)
            (self.path / part_name(table, self.manifest.parts)).unlink(missing_ok=True)

    def publish(self, results: Sequence[Results]) -> None:
        """Adds one file to each table that has rows. The first part has all tables, so that each has a schema."""
        manifest = self.manifest
        for table, schema in SCHEMAS.items():
            rows = pa.concat_tables([schema.empty_table(), *(result.tables[table] for result in results)])
            if len(rows) or not manifest.parts:
                with self._replacing(self.path / part_name(table, manifest.parts)) as draft:
                    pq.write_table(rows, draft, compression="zstd")
                manifest.files.append(part_name(table, manifest.parts))
        for result in results:
            if result.first != manifest.counts["read"]:
                raise RuntimeError(f"expected results from record {manifest.counts['read']}, not {result.first}")
            manifest.counts = {name: manifest.counts[name] + result.tally[name] for name in _COUNTS}
            manifest.totals = {name: manifest.totals[name] + result.tally[name] for name in _TOTALS}
            manifest.engines = sorted({*manifest.engines, result.engine})
            manifest.input_digest = result.digest
        manifest.parts += 1
        self._save_manifest()

    def finish(self) -> None:
        if not self.manifest.parts:
            self.publish([])
        (self._staging / MANIFEST).replace(self.path / MANIFEST)
        shutil.rmtree(self._staging)

    def _save_manifest(self) -> None:
        with self._replacing(self._staging / MANIFEST) as draft:
            draft.write_text(json.dumps(self.manifest.model_dump(), indent=2) + "\n", encoding="utf-8")

    @contextmanager
    def _replacing(self, target: Path) -> Iterator[Path]:
        """The target appears whole and on disk, or not at all."""
        draft = self._staging / "draft"
        yield draft
        _sync(draft)
        draft.replace(target)
        _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _read_manifest(path: Path) -> Manifest:
    try:
        saved = json.loads(path.read_bytes())
        if saved["ecr_version"] and saved["format_version"] <= FORMAT_VERSION:
            return Manifest.model_validate(saved)
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{path} is not from `ecr run`; choose a new or empty folder") from None
    raise UserError(f"{path} has format version {saved['format_version']}; upgrade ecr to go on with it")
