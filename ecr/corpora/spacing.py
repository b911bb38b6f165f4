"""Turns a corpus's tokens back into text as people write it."""

import re
from collections.abc import Iterable, Sequence

from ecr.document import Span

_SPELLINGS = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_OPENERS = {"``", "`", "“", "‘", "(", "[", "$", "£", "#", "-LRB-", "-LSB-"}
_JOINERS = {"-", "/"}
_CLOSER = re.compile(r"[.,;:!?%)\]”’]+|''?|-R[RS]B-|['’](s|m|d|re|ve|ll)|n['’]t", re.IGNORECASE)
_NUMBER_PART = re.compile(r"\d (\. \d\w*|, \d{3}|: \d\d)$")
_SENTENCE_END = re.compile(r"""[.!?]['"”’) ]*$""")


def join_sentences(sentences: Iterable[Sequence[str]], *, natural: bool = True) -> tuple[str, list[list[Span]]]:
    """The text, and each token's offsets in it. Without `natural`, tokens stand unchanged between spaces."""
    text = ""
    offsets: list[list[Span]] = []
    for tokens in sentences:
        if text:
            text += " " if _SENTENCE_END.search(text[-8:]) else "\n\n"
        offsets.append([])
        for space, word in _natural_words(tokens) if natural else ((True, token) for token in tokens):
            text += " " * (space and bool(offsets[-1]) and bool(word)) + word
            offsets[-1].append((len(text) - len(word), len(text)))
    return text, offsets


def cover(offsets: Sequence[Span], first: int, stop: int) -> Span:
    """The offsets of tokens `first` to `stop`, end exclusive."""
    return offsets[first][0], offsets[stop - 1][1]


def _natural_words(tokens: Sequence[str]) -> Iterable[tuple[bool, str]]:
    """Each token's spelling, and whether a space goes before it."""
    previous, opened, quoting = "", False, False
    for number, token in enumerate(map(str.strip, tokens), 1):
        if token == '"':
            token = "''" if quoting or number == len(tokens) else "``"
        contraction = previous == "’" and token in ("s", "t", "m", "d", "re", "ve", "ll")
        in_number = _NUMBER_PART.search(" ".join(tokens[max(number - 3, 0) : number]))
        attached = opened or contraction or in_number or token in _JOINERS or _CLOSER.fullmatch(token)
        yield not attached, _SPELLINGS.get(token, token)
        quoting = token in ("``", "“") or (quoting and token not in ("''", "”"))
        opened = token in _OPENERS or token in _JOINERS
        previous = token
