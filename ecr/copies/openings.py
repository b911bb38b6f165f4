"""The places where a story may begin, after a headline, byline or dateline that may have no line of its own."""

import re
from collections.abc import Iterator
from enum import IntEnum

_MOST_HEADING_WORDS = 40
_LEAST_LEAD_WORDS = 7

_WORD = re.compile(rb"\S+")
_DATELINE = re.compile(
    rb"(?:(?:\)|(?<!\()\b[A-Z]{2,}|[A-Z]{2}, [A-Z][\w. ]{1,14}) *[-:]|(?:\A|\n)(?:[A-Z][\w.,]* +){1,3}-|\|)\s*\Z"
)
_BYLINE = re.compile(
    rb"\bB[Yy] [A-Z]\S+ (?:[A-Z]\. )?[A-Z][\w-]+(?:,? (?:[A-Z]\w+ ){0,2}(?:Writer|Reporter|Staff))? \Z"
)
_OPENER = re.compile(rb"(?:The|An|This|There|It) [a-z0-9]")
_INDEFINITE = re.compile(rb"A [a-z0-9]")
_REST_OF_NAME = re.compile(
    rb"(?:Corp|Corporation|Inc|Ltd|Co|Plc|Group|Holdings|Industries|County|City|High|School|United|Street|Road)\b"
    rb"(?! (?:States|Nations|Kingdom))"
)
_JOINING = re.compile(rb"an?|and|a[st]|between|by|for|from|in|into|near|o[fnr]|said|tha[nt]|the|to|with")


class Sign(IntEnum):
    """How plainly a sentence begins at a place."""

    FAINT = 0  # A capital in what reads like the middle of a sentence.
    POSSIBLE = 1  # A capital after another, which may end a headline or begin a name.
    LIKELY = 2  # A capital after what could be a headline's last word.
    CLEAR = 3  # The text or a line begins, a dateline or byline ends, or "The" follows no stop.


def openings(top: bytes, wrapped: bool) -> Iterator[tuple[int, int, Sign]]:
    """Each place as an offset, with the number of words before it. In `wrapped` text, one line end means nothing."""
    yield 0, 0, Sign.CLEAR
    words, start = top.split(), 0
    for count, word in zip(range(_MOST_HEADING_WORDS + 1), _WORD.finditer(top), strict=False):
        offset = word.start()
        if count and (not word[0][:1].islower() or top.endswith(b"\n\n", 0, offset)) and word[0] != b"-":
            sign = _sign(top, offset, words[start:count], wrapped)
            if sign == Sign.CLEAR:
                start = count
            if sign == Sign.CLEAR or len(words) - count >= _LEAST_LEAD_WORDS:
                yield offset, count, sign


def _sign(top: bytes, offset: int, before: list[bytes], wrapped: bool) -> Sign:
    """`before` holds the words since the last clear opening."""
    last, gap = before[-1], top[max(0, offset - 60) : offset]
    if last.endswith(b".") and not last.endswith(b".."):  # An abbreviation, which may have ended a sentence too.
        return Sign.FAINT
    if gap.rstrip(b" ").endswith(b"\n\n" if wrapped else b"\n") or (last[-1] in b"-:|" and _DATELINE.search(gap)):
        return Sign.CLEAR
    if last[-1] in b",:;" or top[offset] in b"([" or _JOINING.fullmatch(last) or _REST_OF_NAME.match(top, offset):
        return Sign.FAINT
    if _BYLINE.search(gap) or (_OPENER.match(top, offset) and last != b"-"):
        return Sign.CLEAR
    if _INDEFINITE.match(top, offset):
        return Sign.LIKELY if last.istitle() or last == b"-" else Sign.CLEAR  # "Group A match"
    if len(before) >= 2 and (last.islower() or last[-1] in b"-?!"):
        return Sign.LIKELY
    in_title_case = len(before) >= 4 and all(not word.islower() or _JOINING.fullmatch(word) for word in before)
    ends_in_name = len(before) >= 4 and _JOINING.fullmatch(before[-2])  # "Fire guts mill in Tarnwick"
    repeats_name = last in before[:-1]
    return Sign.POSSIBLE if (in_title_case or ends_in_name) and not (repeats_name or top.isupper()) else Sign.FAINT
