"""Chooses a file's reader by its name, and turns damage to the file into one bad row."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from ecr.archive.fields import Fields
from ecr.archive.formats.delimited import read_delimited
from ecr.archive.formats.json_lines import read_json_lines
from ecr.archive.formats.parquet import read_parquet
from ecr.archive.formats.rows import Row
from ecr.errors import BadLayout, BadRecord

_READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json_lines),
    **dict.fromkeys([".csv", ".tsv"], read_delimited),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}
FORMATS = "JSON Lines (.jsonl), CSV (.csv, .tsv) or Parquet (.parquet)"


def is_readable(path: Path) -> bool:
    return _suffix(path) in _READERS


def read_rows(path: Path, encoding: str, fields: Fields) -> Iterator[tuple[Row, int]]:
    """Each row, with the number of bytes read so far. Damage to the file ends it with one bad row."""
    position = 0
    with path.open("rb") as raw:
        reader = _READERS[_suffix(path)]
        is_zipped = path.suffix.lower() == ".gz" and reader is not read_parquet  # Parquet is zipped on the inside.
        file = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if is_zipped else raw
        size = path.stat().st_size
        try:
            for position, row in reader(file, encoding, fields):
                yield (position, row), size if raw.closed else raw.tell()
        except BadLayout as error:
            yield (1, error), size
        except (EOFError, OSError, UnicodeError, zlib.error, pa.ArrowInvalid) as error:
            if getattr(error, "errno", None):
                raise  # The storage failed, and not the file.
            kind = BadRecord if position else BadLayout
            yield (position + 1, kind(f"the file is damaged, and unreadable from here on: {error}")), size


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
