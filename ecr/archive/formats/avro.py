"""Avro. fastavro decodes the records; the blocks are unpacked here, because it sets no limit to their size."""

import bz2
import io
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import pyarrow as pa

from ecr.archive.fields import Fields
from ecr.archive.formats.compression import zstd
from ecr.archive.formats.rows import Damage, Row, skip
from ecr.errors import BadLayout, BadRecord

LARGEST_BLOCK = 128_000_000
_MAGIC = b"Obj\x01"
_SYNC_SIZE = 16
_LARGEST_HEADER = 1 << 20


def _unsnap(block: bytes, limit: int) -> bytes:
    """Snappy opens with its size, seven bits to a byte. Avro adds a checksum of four bytes."""
    width = next((place for place, byte in enumerate(block[:5], 1) if byte < 128), 0)
    size = sum((byte & 127) << 7 * place for place, byte in enumerate(block[:width]))
    return bytes(limit) if size >= limit else pa.decompress(block[:-4], size, codec="snappy", asbytes=True)


_CODECS: dict[str, Callable[[bytes, int], bytes]] = {
    "null": lambda block, limit: block,
    "deflate": lambda block, limit: zlib.decompressobj(-zlib.MAX_WBITS).decompress(block, limit),
    "bzip2": lambda block, limit: bz2.BZ2Decompressor().decompress(block, limit),
    "xz": lambda block, limit: lzma.LZMADecompressor().decompress(block, limit),
    "zstandard": lambda block, limit: zstd.ZstdDecompressor().decompress(block, limit),
    "snappy": _unsnap,
}


def read_avro(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    if not (magic := file.read(len(_MAGIC))):
        return
    if magic != _MAGIC:
        raise BadLayout("the file is not Avro")
    schema, codec = _read_header(file)
    sync, numbers = file.read(_SYNC_SIZE), count(1)
    while first := file.read(1):
        records, size = _read_length(first, file), _read_length(file.read(1), file)
        if (block := _read_block(file, size, codec)) is None:
            yield next(numbers), BadRecord(f"a block of {records:,} records is larger than {LARGEST_BLOCK:,} bytes")
        else:
            for _ in range(records):
                yield next(numbers), _decode(block, schema)
        if file.read(_SYNC_SIZE) != sync:
            raise Damage("a block does not end with the file's marker")


def _read_header(file: io.BufferedIOBase) -> tuple[Any, str]:
    from fastavro import parse_schema  # Late, like every library that only one format needs.
    from fastavro.schema import SchemaParseException, UnknownType

    opening = io.BytesIO(file.read(_LARGEST_HEADER))
    header = _decode(opening, {"type": "map", "values": "bytes"})
    file.seek(len(_MAGIC) + opening.tell())
    try:
        schema = json.loads(header["avro.schema"])
        parsed = parse_schema(schema, _ignore_default_error=True)  # Other writers allow defaults of the wrong type.
    except (KeyError, TypeError, ValueError, SchemaParseException, UnknownType) as error:
        raise Damage(f"its schema is not valid ({error})") from None
    if not isinstance(schema, dict) or not schema.get("fields"):
        raise BadLayout("the Avro file does not hold records with fields")
    if (codec := header.get("avro.codec", b"null").decode()) not in _CODECS:
        raise BadLayout(f"the Avro codec {codec!r} is not one of {', '.join(_CODECS)}")
    return parsed, codec


def _read_length(first: bytes, file: io.BufferedIOBase) -> int:
    digits = first
    while digits[-1:] >= b"\x80" and len(digits) < 10 and (digit := file.read(1)):
        digits += digit
    if (length := _decode(io.BytesIO(digits), "long")) < 0:
        raise Damage("a block has a negative length")
    return length


def _read_block(file: io.BufferedIOBase, size: int, codec: str) -> io.BytesIO | None:
    """None if the block is too large. One that is cut short gives what it has."""
    if size > LARGEST_BLOCK:
        skip(file, size)
        return None
    try:
        block = _CODECS[codec](file.read(size), LARGEST_BLOCK + 1)
    except lzma.LZMAError as error:
        raise Damage(error) from None
    return io.BytesIO(block) if len(block) <= LARGEST_BLOCK else None


def _decode(source: io.BytesIO, schema: Any) -> Any:
    from fastavro import schemaless_reader

    try:
        return schemaless_reader(source, schema, handle_unicode_errors="surrogateescape")
    except (EOFError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
        raise Damage(f"a record is cut short or not valid Avro ({error})") from None
