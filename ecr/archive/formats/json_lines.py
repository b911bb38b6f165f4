"""JSON Lines: an object on each line."""

import io
import json
from collections.abc import Iterator
from typing import Any

from ecr.archive.fields import Fields
from ecr.archive.formats.rows import Row, line_too_long, read_lines
from ecr.errors import BadLayout, BadRecord

_DECODER = json.JSONDecoder(strict=False)


def read_json_lines(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    for number, line in enumerate(read_lines(file, encoding), 1):
        if line is None:
            yield number, line_too_long()
        elif line.strip():
            is_marked = line.startswith("\ufeff{")  # Joined files each bring a byte order mark.
            yield number, parse_line((line[1:] if is_marked else line).strip())


def parse_line(line: str) -> dict[str, Any] | BadRecord:
    try:
        row = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        if "\0" in line:
            return BadLayout("the line holds zero bytes; if the file is UTF-16, give --encoding utf-16")
        problem = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        return BadLayout(f"the line is not valid JSON ({problem}); each line must hold one whole object")
    return row if isinstance(row, dict) else BadLayout("the line is not a JSON object; each line must hold one")
