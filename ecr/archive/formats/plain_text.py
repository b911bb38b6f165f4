"""Plain text: one article in each file."""

import io
import re
from collections.abc import Iterator

from ecr.archive.fields import Fields
from ecr.archive.formats.delimited import read_delimited
from ecr.archive.formats.json_files import read_json
from ecr.archive.formats.rows import CHUNK, Row, read_opening
from ecr.errors import BadLayout, BadRecord
from ecr.given import MOST_CHARACTERS

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_COLUMN = re.compile(r' ?"?[\w. -]{0,40}"?')


def read_plain_text(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    """Spreadsheets and databases also export their tables as `.txt`, and a table is not an article."""
    opening = read_opening(file, CHUNK).decode(encoding, "replace")
    if _JSON.match(opening):
        yield from read_json(file, encoding, fields)
    elif _opens_with_header(opening, fields):
        yield from read_delimited(file, encoding, fields)
    else:
        with io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="") as stream:  # type: ignore[type-var]
            text = stream.read(MOST_CHARACTERS + 1)
        if len(text) > MOST_CHARACTERS:
            yield 1, BadRecord(f"a text file is one article, and the limit is {MOST_CHARACTERS:,} characters")
        elif "\0" in text:
            yield 1, BadLayout("the file holds zero bytes; if it is UTF-16, give --encoding utf-16-le")
        else:
            yield 1, {fields.name_of("text"): text}


def _opens_with_header(opening: str, fields: Fields) -> bool:
    line = next(iter(opening.lstrip().splitlines()), "")
    names = re.split(r"[,;\t|]", line)
    is_table = sum(map(fields.is_known, names)) > 1 or "\t" in line.strip()
    return is_table and any(map(fields.is_text, names)) and all(map(_COLUMN.fullmatch, names))
