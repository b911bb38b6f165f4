"""CSV and its kin, with any common separator, and with titles or empty rows around the table."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO

from ecr.archive.fields import Fields, plain_name
from ecr.archive.formats.rows import LONGEST_LINE, Row, line_too_long, read_lines
from ecr.errors import BadLayout, BadRecord

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_HEADER_WITHIN = 30
_LONGEST_HEADER = 100_000

_Line = tuple[int, str | None]


def read_delimited(file: IO[bytes], encoding: str, fields: Fields) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = enumerate(read_lines(file, encoding), 1)
    opening = list(islice(lines, _HEADER_WITHIN))
    if not any(line is None or line.strip() for _, line in opening):
        return
    header_line, separator, header = _find_header(opening, fields)
    for number, cells in _split_rows(chain(opening[header_line:], lines), separator, len(header)):
        if isinstance(cells, BadRecord):
            yield number, cells
        elif any(map(str.strip, cells[len(header) :])):
            yield number, BadRecord(f"the row has {len(cells)} cells, and the header {len(header)}")
        elif any(map(str.strip, cells)) and [cell.lstrip("\ufeff") for cell in cells] != header:
            yield number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _find_header(opening: Sequence[_Line], fields: Fields) -> tuple[int, str, list[str]]:
    """The line and separator that give a text column and the most other names that we know."""
    splits = [
        (number, separator, next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True)))
        for number, line in opening
        if line and line.strip()
        for separator in _SEPARATORS
    ]
    # A lone name is a header only if it opens the table, and not if it is a line inside some row's text.
    widths = {number: sum(len(cells) for n, _, cells in splits if n < number) for number, _ in opening}
    headers = [split for split in splits if any(map(fields.is_text, split[2]))]
    headers = [split for split in headers if len(split[2]) > 1 or widths[split[0]] <= 3 * len(_SEPARATORS)]
    if not headers:
        if any("\0" in (line or "") for _, line in opening):
            raise BadLayout("the file holds zero bytes; if it is UTF-16, give --encoding utf-16")
        first_line = [cells for *_, cells in splits[: len(_SEPARATORS)]]
        names = max(first_line or [[]], key=len)
        raise fields.no_text_among(names)
    number, separator, header = max(headers, key=lambda split: (sum(map(fields.is_known, split[2])), len(split[2])))
    names = [plain_name(name) for name in header if fields.is_known(name)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadLayout(f"the header has more than one column named {repeated[0]!r}")
    return number, separator if len(header) > 1 else _NO_SEPARATOR, header


def _split_rows(lines: Iterator[_Line], separator: str, width: int) -> Iterator[tuple[int, list[str] | BadRecord]]:
    """A stray quote spoils its own line only: the lines that it swallowed are read again."""
    again: deque[_Line] = deque()
    taken: list[_Line] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            if line[1] is None:
                raise csv.Error(line_too_long())
            yield line[1]

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=separator, strict=True), None)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            number, line = taken[0]
            cells = (line or "").rstrip("\r\n").split(separator)
            is_unquoted = line and separator == "\t" and len(cells) == width  # Many TSV files never quote.
            yield number, cells if is_unquoted else BadRecord(f"the row is not valid CSV: {error}")
        else:
            if cells is None:
                return
            yield taken[0][0], cells
