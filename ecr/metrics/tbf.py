"""TBF files, from the TAC KBP event tracks: a line for each mention and a line for each chain."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ecr.metrics.lines import Entry, Line, Markers

MARKERS = Markers("#BeginOfDocument", "#EndOfDocument")

_OTHER_RELATIONS = ("@After", "@Subevent")
# Without tabs, the text is what lies between the first four fields and the type, realis and confidences.
_SPACED_FIELDS = re.compile(r"(\S+) +(\S+) +(\S+) +(\S+) +(\S.*?) +(\S+) +([A-Za-z_]+)(?: +[-\d.][-+\d.eE]*)*")
_ONE_PIECE = re.compile(r"t?\d+(,t?\d+)*")
_SEVERAL_PIECES = re.compile(r"\d+,\d+(;\d+,\d+)+")


class _Mention(NamedTuple):
    span: frozenset[str]
    type: str
    line: Line


def read_document(lines: Iterable[Line]) -> list[Entry]:
    """Mentions as `(span, type, n)`, where `n` tells apart the events of a trigger that is tagged twice."""
    mentions: dict[str, _Mention] = {}
    chain_lines = []
    for line in lines:
        if line.text.startswith("@"):
            relation = line.text.split()[0]
            if relation == "@Coreference":
                chain_lines.append(line)
            elif relation not in _OTHER_RELATIONS:
                raise line.error(f'unknown relation "{relation}"; expected @Coreference, @After or @Subevent.')
        elif not line.text.startswith("#"):
            name, mention = _read_mention(line)
            if name in mentions:
                raise line.error(f'mention id "{name}" is already used on line {mentions[name].line.number}.')
            mentions[name] = mention
    chains = _read_chains(chain_lines, mentions)
    seen: Counter[tuple[frozenset[str], str]] = Counter()
    entries = []
    for name, (span, kind, line) in mentions.items():
        seen[span, kind] += 1
        entries.append(Entry((span, kind, seen[span, kind]), chains.get(name, line.number), line))
    return entries


def _read_mention(line: Line) -> tuple[str, _Mention]:
    spaced = _SPACED_FIELDS.fullmatch(line.text)
    fields = [field.strip() for field in (spaced.groups() if spaced else line.text.split("\t"))]
    if len(fields) < 7:
        raise line.error("a mention needs 7 tab-separated fields: run, document, id, span, text, type and realis.")
    name, span, _, kind = fields[2:6]
    return name, _Mention(_read_span(span, line), "".join(filter(str.isalnum, kind.lower())), line)


def _read_span(span: str, line: Line) -> frozenset[str]:
    """The token ids or the character boundaries. Either set is equal just when the spans are, so `3,5` may be both."""
    if _ONE_PIECE.fullmatch(span):
        return frozenset(span.split(","))
    if not _SEVERAL_PIECES.fullmatch(span):
        raise line.error(f'the span is "{span}"; expected characters ("4,8" or "4,8;13,16") or tokens ("t3,t5").')
    boundaries = Counter(re.split("[,;]", span))
    return frozenset(offset for offset, count in boundaries.items() if count == 1)  # Pieces that touch are one.


def _read_chains(lines: list[Line], mentions: dict[str, _Mention]) -> dict[str, int]:
    """For each mention on a `@Coreference` line, the number of that line."""
    chains: dict[str, int] = {}
    for line in lines:
        fields = line.text.split(maxsplit=2)
        if len(fields) < 3:
            raise line.error('a chain needs 3 fields, as in "@Coreference R1 E1,E2".')
        by_span: dict[frozenset[str], str] = {}
        for name in map(str.strip, fields[2].split(",")):
            if name not in mentions:
                raise line.error(f'this document has no mention "{name}".')
            if name in chains:
                raise line.error(f'mention "{name}" is already in the chain on line {chains[name]}.')
            if (twin := by_span.setdefault(mentions[name].span, name)) != name:
                raise line.error(f'mentions "{twin}" and "{name}" have the same span, so they cannot share a chain.')
            chains[name] = line.number
    return chains
