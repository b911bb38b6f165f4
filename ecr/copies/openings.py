"""The places where a story may begin, after a headline, byline or dateline that may have no line of its own."""

import re
from collections.abc import Iterator
from enum import IntEnum

HEADING_WORDS = 40

_WORD = re.compile(rb"\S+")
_DATELINE = re.compile(rb"(?:(?:\)|\b[A-Z]{2,}|[A-Z]{2}, [A-Z][\w. ]{1,14}) ?[-:]|\|)\s*\Z")
_ARTICLE = re.compile(rb"(?:The|An|This|There|It) [a-z0-9]")
_INDEFINITE = re.compile(rb"A [a-z0-9]")
_JOINING = frozenset(b"a an and as at between by for from in into near of on or said than that the to with".split())
_LEAST_LEAD_WORDS = 7


class Sign(IntEnum):
    """How plainly a sentence begins at a place."""

    FAINT = 0  # A capital, which may be within a name.
    LIKELY = 1  # A capital after what could be a headline's last word.
    CLEAR = 2  # The text or a line begins, a dateline ends, or "The" follows no stop.


def openings(top: bytes) -> Iterator[tuple[int, int, Sign]]:
    """Each place as an offset, with the number of words before it."""
    yield 0, 0, Sign.CLEAR
    words = top.split()
    for count, word in zip(range(HEADING_WORDS + 1), _WORD.finditer(top), strict=False):
        offset = word.start()
        if count and (not word[0][:1].islower() or top.endswith(b"\n\n", 0, offset)) and word[0] != b"-":
            sign = _sign(top, offset, words[:count])
            if sign == Sign.CLEAR or len(words) - count >= _LEAST_LEAD_WORDS:
                yield offset, count, sign


def _sign(top: bytes, offset: int, before: list[bytes]) -> Sign:
    last, gap = before[-1], top[max(0, offset - 24) : offset]
    if last.endswith(b".") and not last.endswith(b".."):  # An abbreviation, which may have ended a sentence too.
        return Sign.FAINT
    if gap.endswith(b"\n\n") or (last[-1] in b"-:|" and _DATELINE.search(gap)):
        return Sign.CLEAR
    if last in _JOINING or last.endswith(b","):
        return Sign.FAINT
    if gap.rstrip(b" ").endswith(b"\n") or _ARTICLE.match(top, offset):
        return Sign.CLEAR
    if _INDEFINITE.match(top, offset):
        return Sign.LIKELY if last.istitle() else Sign.CLEAR  # "Group A match"
    in_title_case = len(before) >= 5 and all(not word.islower() or word in _JOINING for word in before)
    ends_headline = last.islower() or last[-1] in b"-?!" or (in_title_case and not top[offset:].isupper())
    return Sign.LIKELY if ends_headline and len(before) >= 2 else Sign.FAINT
