"""What all format readers share."""

import io
from collections.abc import Iterator
from typing import IO, Any

from ecr.errors import BadRecord

LONGEST_LINE = 32_000_000

Row = tuple[int, dict[str, Any] | BadRecord]
"""A line or row number, counted from 1, and what stands there."""


def read_lines(file: IO[bytes], encoding: str) -> Iterator[str | None]:
    """Lines with their ends, and None for one that is too long. Bytes that cannot be decoded spoil only their field."""
    with io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="") as text:
        while line := text.readline(LONGEST_LINE):
            too_long = False
            while len(line) == LONGEST_LINE and line[-1] not in "\r\n":
                line, too_long = text.readline(LONGEST_LINE), True
            yield None if too_long else line


def line_too_long() -> BadRecord:
    return BadRecord(f"the line is longer than {LONGEST_LINE:,} characters")
