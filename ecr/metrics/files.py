"""Scoring a response file against a key file."""

import logging
from collections.abc import Callable, Container, Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from ecr.errors import UserError
from ecr.metrics import conll, tbf
from ecr.metrics.coreference import Chains, score_chains
from ecr.metrics.lines import Entry, Line, Markers, read_lines
from ecr.metrics.scores import Scores

_logger = logging.getLogger(__name__)


class _Format(NamedTuple):
    name: str
    markers: Markers
    read_document: Callable[[list[Line]], list[Entry]]

    def read(self, lines: list[Line]) -> dict[str, list[Entry]]:
        return {name: self.read_document(body) for name, body in self.markers.split(lines).items()}


_FORMATS = (_Format("CoNLL", conll.MARKERS, conll.read_document), _Format("TBF", tbf.MARKERS, tbf.read_document))


def score_files(key: Path, response: Path) -> Scores:
    """Scores two CoNLL files or two TBF files. The key decides which documents count."""
    key_lines, response_lines = read_lines(key), read_lines(response)
    if not key_lines:
        raise UserError(f"{key}: the key is empty.")
    file_format = _format_of(key_lines)
    if response_lines and (other := _format_of(response_lines)) is not file_format:
        raise UserError(f"{key} is {file_format.name} but {response} is {other.name}; both need the same format.")
    keys, responses = file_format.read(key_lines), file_format.read(response_lines)
    _warn_of_unpaired(keys, responses, "are not in the response and count as unanswered")
    _warn_of_unpaired(responses, keys, "are not in the key and are ignored")
    return score_chains(_pair(entries, responses.get(name, [])) for name, entries in keys.items())


def _format_of(lines: list[Line]) -> _Format:
    for line in lines:
        for file_format in _FORMATS:
            if file_format.markers.opens(line):
                return file_format
    expected = " or ".join(f'"{each.markers.begin}" ({each.name})' for each in _FORMATS)
    raise lines[0].error(f"no document begins in this file; expected UTF-8 text with {expected}.")


def _warn_of_unpaired(names: Iterable[str], others: Container[str], outcome: str) -> None:
    if unpaired := [name for name in names if name not in others]:
        _logger.warning('Some documents %s: %d, starting with "%s".', outcome, len(unpaired), unpaired[0])


def _pair(key: list[Entry], response: list[Entry]) -> tuple[Chains, Chains]:
    key_chains = _chains(key, may_repeat=())
    return key_chains, _chains(response, may_repeat=key_chains)


def _chains(entries: list[Entry], may_repeat: Container[Hashable]) -> Chains:
    """Like the reference scorer, keeps the first copy of a mention in `may_repeat`. Other repeats are errors."""
    chains: dict[Hashable, Hashable] = {}
    for mention, chain, line in entries:
        if mention not in chains:
            chains[mention] = chain
        elif mention not in may_repeat:
            raise line.error(f"one span is marked twice, in chains {chains[mention]} and {chain}; keep one mark.")
    return chains
