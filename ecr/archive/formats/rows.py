"""What all format readers share."""

import io
import json
import zlib
from collections.abc import Iterator
from typing import Any

from ecr.archive.formats.compression import zstd
from ecr.errors import BadRecord

LONGEST_LINE = 32_000_000
MOST_SKIPPED = 1_000_000_000
"""How far a reader goes to get past one giant record. A decompression bomb has no end worth waiting for."""
_MOST_EMPTY_LINES = 2_000_000
CHUNK = 1 << 16

Row = tuple[int, dict[str, Any] | BadRecord]
"""A line or record number, counted from 1, and what stands there."""


class Damage(Exception):
    """The rest of the file cannot be read."""


DAMAGE = (Damage, EOFError, OSError, UnicodeError, zlib.error, zstd.ZstdError)


def is_outage(error: Exception) -> bool:
    """Whether the storage failed, and not the file."""
    return bool(getattr(error, "errno", None))


def marked_encoding(file: io.BufferedIOBase, encoding: str) -> str:
    """A UTF-16 or UTF-32 byte order mark outranks `encoding`."""
    opening = read_opening(file, 1024)
    marked = json.detect_encoding(opening)
    return marked if marked in ("utf-16", "utf-32") and b"\0" in opening else encoding


def read_opening(file: io.BufferedIOBase, size: int) -> bytes:
    """The first bytes, which are then read again. Damage among them shows at that second reading."""
    opening = bytearray(file.read1(size))
    try:
        while len(opening) < size and (chunk := file.read1(min(CHUNK, size - len(opening)))):
            opening += chunk
    except DAMAGE as error:
        if is_outage(error):
            raise
    file.seek(0)
    return bytes(opening)


def read_lines(file: io.BufferedIOBase, encoding: str) -> Iterator[str | None]:
    """Lines with their ends, and None for one that is too long. Bytes that cannot be decoded spoil only their field."""
    empty = 0
    with io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="") as text:  # type: ignore[type-var]
        while line := text.readline(LONGEST_LINE):
            skipped = 0
            while len(line) == LONGEST_LINE and line[-1] not in "\r\n":
                skipped = check_skipped(skipped + len(line))
                line = text.readline(LONGEST_LINE)
            empty = empty + 1 if line.isspace() else 0
            if empty > _MOST_EMPTY_LINES:
                raise Damage(f"more than {_MOST_EMPTY_LINES:,} lines in a row are empty")
            yield None if skipped else line


def check_skipped(count: int) -> int:
    if count > MOST_SKIPPED:
        raise Damage(f"a record is larger than {MOST_SKIPPED:,} bytes")
    return count


def skip(file: io.BufferedIOBase, size: int) -> None:
    check_skipped(size)
    while size > 0:
        if not (chunk := file.read(min(size, CHUNK))):
            raise Damage("it ends inside a record")
        size -= len(chunk)


def line_too_long() -> BadRecord:
    return BadRecord(f"the line is longer than {LONGEST_LINE:,} characters")
