"""Chooses a file's reader by its name, and turns damage to the file into one bad row."""

import io
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import PurePath
from typing import cast

import pyarrow as pa

from ecr.archive.fields import Fields
from ecr.archive.formats.avro import read_avro
from ecr.archive.formats.compression import DECOMPRESSORS
from ecr.archive.formats.delimited import read_delimited
from ecr.archive.formats.json_files import read_json
from ecr.archive.formats.parquet import read_parquet
from ecr.archive.formats.plain_text import read_plain_text
from ecr.archive.formats.rows import DAMAGE, Row, is_outage, marked_encoding
from ecr.archive.formats.warc import read_warc
from ecr.errors import BadLayout, BadRecord, UserError
from ecr.storage.paths import AnyPath

_READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".csv", ".tsv"], read_delimited),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    ".avro": read_avro,
    ".txt": read_plain_text,
    ".warc": read_warc,
}
_WARC_EXTRA = "warcio", "trafilatura"
FORMATS = "JSON Lines, JSON, CSV, Parquet, Avro, text or WARC (.jsonl, .json, .csv, .tsv, .parquet, .avro, .txt, .warc)"


def is_readable(path: AnyPath) -> bool:
    return inner_name(path).suffix in _READERS


def inner_name(path: AnyPath) -> PurePath:
    """The file's name in lower case, without the suffix of its compression."""
    name = PurePath(path.name.lower())
    return PurePath(name.stem) if name.suffix in DECOMPRESSORS else name


def check_installed(paths: Iterable[AnyPath]) -> None:
    """Raises UserError if one of the files needs an extra that is missing."""
    warc = next((path for path in paths if inner_name(path).suffix == ".warc"), None)
    if warc and not all(map(find_spec, _WARC_EXTRA)):
        raise UserError(f"{warc.name} needs the WARC reader: pip install 'ecr[warc]'")


def read_rows(path: AnyPath, encoding: str, fields: Fields) -> Iterator[tuple[Row, int]]:
    """Each row, with the number of bytes read so far. Damage to the file ends it with one bad row."""
    check_installed([path])
    position, reader, size = 0, _READERS[inner_name(path).suffix], path.stat().st_size
    with path.open("rb") as raw:
        try:
            if reader is read_parquet:  # It is compressed on the inside, whatever its name says.
                rows = read_parquet(cast(io.BufferedIOBase, raw), encoding, fields)
            else:
                file = DECOMPRESSORS.get(path.suffix.lower(), io.BufferedReader)(raw)
                rows = reader(file, marked_encoding(file, encoding), fields)
            for position, row in rows:
                yield (position, row), size if raw.closed else raw.tell()
        except BadLayout as error:
            yield (1, error), size
        except (*DAMAGE, pa.ArrowInvalid) as error:
            if is_outage(error):
                raise
            kind = BadRecord if position else BadLayout
            yield (position + 1, kind(f"the file is damaged, and unreadable from here on: {error}")), size
