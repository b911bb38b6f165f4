"""CSV and its kin, with any common separator, and with titles or empty rows around the table."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from ecr.archive.fields import Fields, plain_name
from ecr.archive.formats.cells import CellReader, Header, Line
from ecr.archive.formats.rows import LONGEST_LINE, Row, read_lines
from ecr.errors import BadLayout, BadRecord

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_HEADER_WITHIN = 30
_LONGEST_HEADER = 100_000


def read_delimited(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = enumerate(read_lines(file, encoding), 1)
    opening = list(islice(lines, _HEADER_WITHIN))
    if not any(line is None or line.strip() for _, line in opening):
        return
    header = _find_header(opening, fields)
    names = header.names
    for number, cells in CellReader(chain(opening[header.line :], lines), header):
        if isinstance(cells, BadRecord):
            yield number, cells
        elif any(map(str.strip, cells[len(names) :])):
            yield number, BadRecord(f"the row has {len(cells)} cells, and the header {len(names)}")
        elif any(map(str.strip, cells)) and [cell.strip('\ufeff" ') for cell in cells] != names:
            yield number, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))


def _find_header(opening: Sequence[Line], fields: Fields) -> Header:
    """The first line, and its separator, that give a text column and if possible another name that we know."""
    readings = [_as_header(n, line, separator) for n, line in opening if line for separator in _SEPARATORS]

    def known(header: Header) -> list[str]:
        return [plain_name(name) for name in header.names if fields.is_known(name)]

    def is_plausible(header: Header) -> bool:
        """One known word, such as "article", makes no header below a line that is as wide."""
        is_first = all(other.width < max(header.width, 2) for other in readings if other.line < header.line)
        return any(map(fields.is_text, header.names)) and (is_first or len(known(header)) > 1)

    def rank(header: Header) -> tuple[int, ...]:
        return len(known(header)) > 1, -header.line, len(known(header)), len(header.names)

    header = max(filter(is_plausible, readings), key=rank, default=None)
    if header is None:
        if any("\0" in (line or "") for _, line in opening):
            raise BadLayout("the file holds zero bytes; if it is UTF-16, give --encoding utf-16")
        likeliest = max(readings, key=lambda h: (len(known(h)), -h.line, h.width), default=None)
        raise fields.no_text_among(likeliest.names if likeliest else [])
    if repeated := [name for name in known(header) if known(header).count(name) > 1]:
        raise BadLayout(f"the header has more than one column named {repeated[0]!r}")
    return header if len(header.names) > 1 else replace(header, separator=_NO_SEPARATOR)


def _as_header(number: int, line: str, separator: str) -> Header:
    cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True))
    is_spaced = line.count(separator) == line.count(f"{separator} ") > 0
    return Header(number, [cell.strip() for cell in cells], separator, is_spaced)
