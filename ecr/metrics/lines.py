"""What CoNLL and TBF files share: numbered lines, grouped into documents between two markers."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ecr.errors import UserError


class Line(NamedTuple):
    path: Path
    number: int
    text: str

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.path}, line {self.number}: {cause}")


class Entry(NamedTuple):
    """A mention, its chain and the line that gave it."""

    mention: Hashable
    chain: Hashable
    line: Line


@dataclass(frozen=True)
class Markers:
    """The words that open and close a document. The opening ones are followed by its name."""

    begin: str
    end: str

    def opens(self, line: Line) -> bool:
        return _after(self.begin, line) is not None

    def split(self, lines: Iterable[Line]) -> dict[str, list[Line]]:
        """The lines of each document, by name. Only `#` comments may lie between documents."""
        documents: dict[str, list[Line]] = {}
        opening: Line | None = None
        body: list[Line] = []
        for line in lines:
            if (name := _after(self.begin, line)) is not None:
                if opening:
                    raise line.error(f'the document begun on line {opening.number} has no "{self.end}".')
                if not name:
                    raise line.error(f'"{self.begin}" needs a document name after it.')
                if name in documents:
                    raise line.error(f'a second document is named "{name}".')
                opening = line
                body = documents[name] = []
            elif _after(self.end, line) is not None:
                if not opening:
                    raise line.error(f'"{self.end}" has no "{self.begin}" before it.')
                opening = None
            elif opening:
                body.append(line)
            elif not line.text.startswith("#"):
                raise line.error(f'this line is in no document; expected "{self.begin}" first.')
        if opening:
            raise opening.error(f'this document has no "{self.end}". Is the file cut short?')
        return documents


def read_lines(path: Path) -> list[Line]:
    """The lines that are not blank, stripped."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")  # The words are never compared.
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    return [Line(path, number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _after(marker: str, line: Line) -> str | None:
    """What follows the marker, with single spaces, or None if the line does not start with it."""
    if not line.text.startswith("#"):
        return None
    match = re.fullmatch(rf"# ?{marker.removeprefix('#')}\b ?(.*)", " ".join(line.text.split()))
    return match[1] if match else None
