"""CoNLL-2012 files: one token a line, with chains as brackets in the last column."""

import re
from collections.abc import Iterable

from ecr.metrics.lines import Entry, Line, Markers

MARKERS = Markers("#begin document", "#end document")

_MARK = re.compile(r"\((?P<whole>\d+)\)|\((?P<opening>\d+)|(?P<closing>\d+)\)")


def read_document(lines: Iterable[Line]) -> list[Entry]:
    """Mentions as `(first token, last token)`, chain by chain in the order that the chains first appear."""
    chains: dict[str, list[Entry]] = {}
    unclosed: dict[str, list[tuple[int, Line]]] = {}
    tokens = ((line, marks) for line in lines if (marks := _read_marks(line)) is not None)
    for position, (line, marks) in enumerate(tokens):
        for chain in _chains_marked("whole", marks):
            chains.setdefault(chain, []).append(Entry((position, position), chain, line))
        for chain in _chains_marked("opening", marks):
            chains.setdefault(chain, [])
            unclosed.setdefault(chain, []).append((position, line))
        for chain in _chains_marked("closing", marks):
            if not unclosed.get(chain):
                raise line.error(f'"{chain})" closes a mention that no "({chain}" opened.')
            start, opening = unclosed[chain].pop()
            chains[chain].append(Entry((start, position), chain, opening))
    for chain, openings in unclosed.items():
        for _, opening in openings:
            raise opening.error(f'"({chain}" opens a mention that no "{chain})" closes.')
    return [entry for entries in chains.values() for entry in entries]


def _read_marks(line: Line) -> list[re.Match[str]] | None:
    """The brackets on a token's line, or None for a comment."""
    column = line.text.split()[-1]
    if column in ("-", "_") or not _MARK.sub("", column).strip("|"):
        return list(_MARK.finditer(column))
    if line.text.startswith("#"):
        return None
    raise line.error(f'the last column is "{column}"; expected "-" or marks such as "(7)", "(7" and "7)|(8)".')


def _chains_marked(kind: str, marks: list[re.Match[str]]) -> list[str]:
    return [mark[kind] for mark in marks if mark[kind]]
