"""The scanned records, in a scratch file, and the check that they are those with which a run began."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ecr.archive.records import Record, unique_id
from ecr.archive.stream import Archive, Place
from ecr.survey.scan import SCAN, essence


class Findings:
    def __init__(self, segments: Iterable[pa.Table], scratch: Path) -> None:
        self._path, self.records = str(scratch / "findings.arrow"), 0
        with pa.ipc.new_stream(self._path, SCAN) as writer:
            for table in segments:
                writer.write(table)
                self.records += len(table)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        with pa.OSFile(self._path) as file:
            yield from pa.ipc.open_stream(file)

    def digest(self, records: int) -> str:
        """Stands for that many of the first records."""
        digest = hashlib.sha256()
        for fingerprint in islice(self._column("fingerprint"), records):
            digest.update(fingerprint)
        return digest.hexdigest()

    def file_of(self, record: int) -> int | None:
        return next(islice(self._column("file"), record, None), None)

    def _column(self, name: str) -> Iterator[Any]:
        return (value for batch in self for value in batch[name].to_pylist())


def digest_of_format_1(archive: Archive, records: int) -> str:
    """The same, as an output folder of format version 1 has it."""
    digest, seen = hashlib.sha256(), Counter[str]()
    for row in islice(archive.rows(Place()), records):
        if isinstance(record := row.parse(archive.fields), Record):
            seen[record.document.id] += 1
            record = record.named(unique_id(record.document.id, seen[record.document.id]))
        digest.update(ascii((row.position, essence(record))).encode())
    return digest.hexdigest()
