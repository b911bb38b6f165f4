"""JSON that is not cut into lines: arrays, indented objects, and objects that wrap an array of articles."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ecr.archive.fields import Fields, plain_name
from ecr.archive.formats.json_stream import JsonStream
from ecr.archive.formats.rows import Damage, Row
from ecr.errors import BadLayout, BadRecord

LOOKAHEAD = 1 << 20
_LISTS = {
    "articles",
    "data",
    "docs",
    "documents",
    "items",
    "news",
    "posts",
    "records",
    "response",
    "results",
    "stories",
}
_DEEPEST_WRAPPER = 3


def read_documents(stream: JsonStream, fields: Fields) -> Iterator[Row]:
    for number, value in enumerate(_values(stream, fields), 1):
        yield number, value if isinstance(value, dict | BadRecord) else BadLayout("the record is not a JSON object")


def is_wrapper(opening: str, fields: Fields) -> bool:
    """Whether the object that starts here holds articles. An article's own list of comments does not count."""
    stream = JsonStream([opening])
    whole = stream.glance() or {}
    if _has_text(whole, fields) or (any(map(fields.is_known, whole)) and _LISTS.isdisjoint(map(plain_name, whole))):
        return False
    with suppress(Damage):
        return any(True for _ in _find_arrays(stream, fields))
    return False


def _values(stream: JsonStream, fields: Fields) -> Iterator[Any]:
    while opener := stream.peek():
        if opener == "[":
            yield from _elements(stream)
        elif opener != "{":
            raise stream.unexpected("an object")
        elif not _has_text(stream.glance(), fields) and is_wrapper(stream.ahead(LOOKAHEAD), fields):
            for _ in _find_arrays(stream, fields):
                yield from _elements(stream)
        else:
            yield stream.value()
        stream.accept(",")


def _elements(stream: JsonStream) -> Iterator[Any]:
    stream.accept("[")
    while not stream.accept("]"):
        yield stream.value()
        if not stream.accept(",") and stream.peek() not in ("]", "{"):
            raise stream.unexpected("a comma")


def _find_arrays(stream: JsonStream, fields: Fields, depth: int = 1) -> Iterator[None]:
    """Walks through an object, and pauses before each array of articles, which the caller must read."""
    is_article = False
    stream.accept("{")
    while not stream.accept("}"):
        if stream.peek() != '"' or not isinstance(name := stream.value(), str) or not stream.accept(":"):
            raise stream.unexpected("a field")
        is_article |= fields.is_known(name)
        is_list, opener = plain_name(name) in _LISTS, stream.peek()
        if opener == "[" and (is_list or (not is_article and _opens_with_text(stream, fields))):
            yield
        elif opener == "{" and (is_list or not is_article) and depth < _DEEPEST_WRAPPER:
            yield from _find_arrays(stream, fields, depth + 1)
        elif isinstance(problem := stream.value(), BadRecord):
            raise Damage(f"in {name[:50]!r}, {problem}")
        stream.accept(",")


def _opens_with_text(stream: JsonStream, fields: Fields) -> bool:
    return _has_text(JsonStream([stream.ahead(LOOKAHEAD)[1:]]).glance(), fields)


def _has_text(value: Any, fields: Fields) -> bool:
    return isinstance(value, dict) and not fields.is_absent(fields.values_of(value), "text")
