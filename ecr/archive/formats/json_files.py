"""Tells JSON Lines from other JSON by the file's opening, since either goes by either name."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial

from ecr.archive.fields import Fields
from ecr.archive.formats.json_documents import LOOKAHEAD, is_wrapper, read_documents
from ecr.archive.formats.json_lines import parse_line, read_json_lines
from ecr.archive.formats.json_stream import JsonStream
from ecr.archive.formats.rows import CHUNK, Row, read_opening

_ARRAY_OR_INDENTED = re.compile(r'\[\s*[{\]]|\[[ \t]*[\r\n]|\{[ \t]*[\r\n]\s*"')
_LINE = re.compile(r"\S[^\r\n]*")


def read_json(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    opening = read_opening(file, LOOKAHEAD)
    text = opening.decode(encoding, "replace").lstrip("\ufeff \t\r\n")
    if _has_record_line(text, fields, is_whole=len(opening) < LOOKAHEAD) or not _opens_document(text, fields):
        return read_json_lines(file, encoding, fields)
    chunks = codecs.iterdecode(iter(partial(file.read1, CHUNK), b""), encoding, "surrogateescape")
    return read_documents(JsonStream(chunks), fields)


def _has_record_line(text: str, fields: Fields, is_whole: bool) -> bool:
    """Whether an object fills a line and is no part of an array. Then any other lines are bad ones of JSON Lines."""
    lines = [line.rstrip() for line in _LINE.findall(text)]
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_inside = after.startswith((",", "]", "}")) if after else not is_whole or before.endswith(("[", "},"))
        is_object = line[0] + line[-1] == "{}" and isinstance(parse_line(line), dict)
        if is_object and not (before and is_inside) and not is_wrapper(line, fields):
            return True
    return False


def _opens_document(text: str, fields: Fields) -> bool:
    if _ARRAY_OR_INDENTED.match(text):
        return True
    return text.startswith("{") and (is_wrapper(text, fields) or JsonStream([text]).glance() is not None)
