"""Reads corpus files so that a malformed one is reported by its name, its line and the cause."""

import csv
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers import expat

import orjson
from pydantic import ValidationError

from ecr.errors import UserError
from ecr.settings import first_problem

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, csv.Error, ParseError, expat.ExpatError)
_LINE = "source line"  # With its space, no attribute of a real file can have this name.

_Record = TypeVar("_Record")


@contextmanager
def blaming(place: Path | str, line: int | None = None) -> Iterator[None]:
    """Turns the failures that bad data causes into a UserError at a file, or at a place given in words."""
    try:
        yield
    except _MALFORMED as error:
        if type(error) is UserError:  # It names its place already.
            raise
        line = line or (_line_of(error) if isinstance(place, Path) else None)
        raise UserError(f"{place}{f', line {line}' if line else ''}: {_cause(error)}") from error


def blaming_element(path: Path, element: Element) -> AbstractContextManager[None]:
    return blaming(path, int(element.attrib[_LINE]))


def read_text(path: Path) -> str:
    """Line ends stay as they are, since offsets count them."""
    with blaming(path):
        return path.read_bytes().decode("utf-8-sig")


def read_json_lines(path: Path, parse: Callable[[dict[str, Any]], _Record]) -> Iterator[_Record]:
    for number, line in _numbered_lines(path):
        with blaming(path, number):
            if not isinstance(record := orjson.loads(line), dict):
                raise ValueError("each line must be one JSON object")
            parsed = parse(record)
        yield parsed


def read_xml(path: Path) -> Element:
    """Each element keeps its line, for `blaming_element`."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, fields: builder.start(tag, fields | {_LINE: str(parser.CurrentLineNumber)})
    parser.EndElementHandler, parser.CharacterDataHandler = builder.end, builder.data
    with blaming(path):
        parser.Parse(path.read_bytes(), True)
    return builder.close()


def child(element: Element, name: str) -> Element:
    if (found := element.find(name)) is None:
        raise ValueError(f"<{element.tag}> has no {name}")
    return found


def listed_files(folder: Path, split: str, within: str, *endings: tuple[str, ...]) -> Iterator[list[Path]]:
    """For each name in SPLIT.txt, a file for each group of endings, from the folders that match `within`."""
    listing = folder / f"{split}.txt"
    if not listing.is_file():
        raise UserError(f"{listing} is missing; this corpus ships no split, so list its {split} documents there")
    files = {path.name: path for path in sorted(folder.glob(f"{within}/*"))}
    for number, line in _numbered_lines(listing):
        names = [[Path(line).name + ending for ending in group] for group in endings]
        with blaming(listing, number):
            if missing := next((group for group in names if files.keys().isdisjoint(group)), None):
                raise ValueError(f"no {' or '.join(missing)} in {folder / within}")
        yield [next(files[name] for name in group if name in files) for group in names]


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip())


def _line_of(error: Exception) -> int | None:
    if isinstance(error, UnicodeDecodeError):
        return error.object.count(b"\n", 0, error.start) + 1
    return getattr(error, "lineno", None)


def _cause(error: Exception) -> str:
    match error:
        case UnicodeDecodeError():
            return "not UTF-8 text; save it as UTF-8"
        case JSONDecodeError():
            return f"not valid JSON at column {error.colno}: {error.msg}"
        case expat.ExpatError():
            return f"not valid XML: {expat.ErrorString(error.code)}"
        case ParseError():
            return f"not valid XML: {error}"
        case ValidationError():
            return first_problem(error)
        case KeyError():
            return f"{error} is missing"
        case TypeError() | AttributeError():
            return f"a value is of the wrong kind ({error})"
    return str(error)
