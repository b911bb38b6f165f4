"""Finds the input files, and reads each with the reader for its format."""

import glob
import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from ecr.archive.fields import Fields
from ecr.archive.formats.delimited import read_delimited
from ecr.archive.formats.json_lines import read_json_lines
from ecr.archive.formats.parquet import read_parquet
from ecr.archive.formats.rows import Row
from ecr.archive.layout import is_output_folder
from ecr.errors import BadLayout, BadRecord, UserError

_READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json_lines),
    **dict.fromkeys([".csv", ".tsv"], read_delimited),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}
_FORMATS = "JSON Lines (.jsonl), CSV (.csv, .tsv) or Parquet (.parquet)"


def find_files(inputs: Iterable[str]) -> tuple[list[Path], list[Path]]:
    """The files to read, each once and sorted, and those of folders and patterns that are passed over."""
    found: dict[Path, Path] = {}
    passed_over: set[Path] = set()
    for name in inputs:
        if "://" in name:
            raise UserError(f"{name} is not a local path")
        path = Path(name).expanduser()
        roots = [path] if path.exists() else [Path(match) for match in glob.glob(str(path), recursive=True)]
        if not name or not roots:
            raise UserError(f"no such file or folder: {name}")
        files = [file for root in roots for file in _walk(root) if not _is_our_output(file, path)]
        if not any(_suffix(file) in _READERS for file in files):
            raise UserError(f"{name} {'is not a' if path.is_file() else 'holds no'} file of {_FORMATS}")
        for file in sorted(files):
            if _suffix(file) in _READERS:
                found.setdefault(file.resolve(), file.absolute())
            else:
                passed_over.add(file.absolute())
    return sorted(found.values()), sorted(passed_over)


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


def _walk(root: Path) -> Iterator[Path]:
    """Hidden files are no part of an archive."""
    if not root.is_dir():
        yield root
    elif not any(root.resolve() == parent.resolve() for parent in root.parents if root.is_symlink()):
        yield from (file for path in root.iterdir() if not path.name.startswith(".") for file in _walk(path))


def _is_our_output(file: Path, given: Path) -> bool:
    """Whether a run wrote the file. One that is asked for by naming a place inside that run's folder is input."""
    return any(is_output_folder(folder) and folder not in given.parents for folder in file.parents[:2])


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
