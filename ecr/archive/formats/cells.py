"""Cuts the lines below a header into rows of cells. Bad quoting spoils its own row and no other."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from ecr.archive.formats.rows import line_too_long
from ecr.errors import BadRecord

Line = tuple[int, str | None]


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    separator: str
    is_spaced: bool
    """Whether a space follows each separator."""

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))


class CellReader:
    def __init__(self, lines: Iterator[Line], header: Header) -> None:
        self._lines, self._header = lines, header
        self._taken: list[Line] = []
        self._again: deque[Line] = deque()

    def __iter__(self) -> Iterator[tuple[int, list[str] | BadRecord]]:
        broken_at = None
        while line := self._next_line():
            self._again.appendleft(line)
            try:
                cells = self._read_row()
            except csv.Error as error:
                self._keep(1)
                broken_at = line[0]
                yield line[0], BadRecord(f"the row is not valid CSV: {error}")
            else:
                if broken_at and self._is_prose(cells):
                    yield line[0], BadRecord(f"the line is part of the broken row at line {broken_at}")
                elif cells:
                    broken_at = None
                    yield line[0], cells

    def _read_row(self) -> list[str]:
        self._taken = []
        try:
            cells = self._parse()
        except csv.Error:
            if self._is_unquoted(1):
                return self._split_at_tabs()
            if '\\"' not in (self._taken[-1][1] or ""):
                raise
            self._keep(0)
            return self._parse(escape="\\")  # As Spark writes quotes.
        return self._split_at_tabs() if self._is_unquoted(2) else cells

    def _parse(self, escape: str | None = None) -> list[str]:
        separator, is_spaced = self._header.separator, self._header.is_spaced
        return next(
            csv.reader(self._feed(), delimiter=separator, skipinitialspace=is_spaced, escapechar=escape, strict=True)
        )

    def _feed(self) -> Iterator[str]:
        while line := self._next_line():
            self._taken.append(line)
            if line[1] is None:
                raise csv.Error(line_too_long())
            yield line[1]

    def _next_line(self) -> Line | None:
        return self._again.popleft() if self._again else next(self._lines, None)

    def _keep(self, count: int) -> None:
        """Puts back the lines that the row took, beyond the first `count`."""
        self._again.extendleft(reversed(self._taken[count:]))
        del self._taken[count:]

    def _is_unquoted(self, least: int) -> bool:
        """Many TSV files never quote. Then each line that a quote swallowed has a whole row's tabs."""
        tabs = [line.count("\t") for _, line in self._taken if line and line.strip()]
        return self._header.separator == "\t" and len(tabs) >= least and set(tabs) == {len(self._header.names) - 1}

    def _split_at_tabs(self) -> list[str]:
        self._keep(1)
        return (self._taken[0][1] or "").rstrip("\r\n").split("\t")

    def _is_prose(self, cells: list[str]) -> bool:
        """In prose a space follows each comma, and the commas rarely number the columns."""
        has_spaces = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
        return bool(cells) and (has_spaces or len(cells) != len(self._header.names))
