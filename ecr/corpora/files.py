"""Reads corpus files so that a malformed one is reported by its name, its line and the cause."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import groupby
from json import JSONDecodeError
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import orjson
from pydantic import ValidationError

from ecr.errors import UserError
from ecr.settings import first_problem

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, csv.Error, expat.ExpatError)
_LINE = "source line"  # With its space, no attribute of a real file can have this name.

_Item = TypeVar("_Item")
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


def parse_each(path: Path, items: Iterable[tuple[int, _Item]], parse: Callable[[_Item], _Record]) -> Iterator[_Record]:
    """Each item comes after the number of its line, which is blamed if the item does not parse."""
    for line, item in items:
        try:
            yield parse(item)
        except _MALFORMED:
            with blaming(path, line):  # Entering this for every item would slow the large corpora.
                raise


def parse_elements(path: Path, elements: Iterable[Element], parse: Callable[[Element], _Record]) -> Iterator[_Record]:
    return parse_each(path, ((int(element.attrib[_LINE]), element) for element in elements), parse)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped."""
    return ((number, line) for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1) if line)


def numbered_blocks(path: Path) -> list[list[tuple[int, str]]]:
    """The runs of lines between blank ones."""
    lines = enumerate(map(str.strip, read_text(path).split("\n")), 1)
    return [list(block) for has_text, block in groupby(lines, lambda line: bool(line[1])) if has_text]


def read_json_lines(path: Path, parse: Callable[[dict[str, Any]], _Record]) -> Iterator[_Record]:
    def parse_line(line: str) -> _Record:
        if not isinstance(record := orjson.loads(line), dict):
            raise ValueError("each line must be one JSON object")
        return parse(record)

    return parse_each(path, numbered_lines(path), parse_line)


def read_csv(path: Path, parse: Callable[[dict[str, str]], _Record]) -> Iterator[_Record]:
    """The first row names the columns. Every line end within a field is read as a newline."""
    rows = _numbered_rows(path)
    _, header = next(rows, (1, []))

    def parse_row(fields: list[str]) -> _Record:
        if len(fields) != len(header):
            raise ValueError(f"this row has {len(fields)} fields, and the header has {len(header)}")
        return parse(dict(zip(header, fields, strict=True)))

    return parse_each(path, rows, parse_row)


def read_xml(path: Path) -> Element:
    """Each element keeps its line, for `blaming_element` and `parse_elements`."""
    builder, parser = TreeBuilder(), expat.ParserCreate()

    def start(tag: str, fields: dict[str, str]) -> None:
        fields[_LINE] = str(parser.CurrentLineNumber)
        builder.start(tag, fields)

    parser.buffer_text, parser.StartElementHandler = True, start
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
    for number, line in numbered_lines(listing):
        names = [[Path(line).name + ending for ending in group] for group in endings]
        with blaming(listing, number):
            if missing := next((group for group in names if files.keys().isdisjoint(group)), None):
                raise ValueError(f"no {' or '.join(missing)} in {folder / within}")
        yield [next(files[name] for name in group if name in files) for group in names]


def _numbered_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line on which it starts."""
    reader, line = csv.reader(io.StringIO(read_text(path), newline=None), strict=True), 1
    try:
        for fields in reader:
            if any(map(str.strip, fields)):
                yield line, fields
            line = reader.line_num + 1
    except csv.Error:
        with blaming(path, line):
            raise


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
        case csv.Error():
            return f"not valid CSV: {error}"
        case ValidationError():
            return first_problem(error)
        case KeyError():
            return f"{error} is missing"
        case TypeError() | AttributeError():
            return f"a value is of the wrong kind ({error})"
    return str(error)
