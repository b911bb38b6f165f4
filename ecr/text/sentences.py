"""Sentence boundaries in raw text."""

import re

from sentencex import get_sentence_boundaries

from ecr.text.spelling import ascii_outline

_WIDEST_WRAP = 120
_WRAPPED_LINE = re.compile(r"[\w,] *\r?\n *[a-z]")
_LINE_END = re.compile(r"\r?\n")
# The splitter pairs quotes in quadratic time, so it reads bounded stretches, cut after a full stop if there is one.
_STRETCH = re.compile(r".{1,10000}$|.{1,10000}[.!?]\s|.{1,10000}\s|.{1,10000}", re.MULTILINE)
# Abbreviations of news style, after which the splitter may wrongly start a sentence.
_ABBREVIATION = re.compile(
    r"\b(Mr|Mrs|Ms|Dr|Prof|Rev|Gov|Sen|Rep|Gen|Col|Maj|Capt|Lt|Sgt|Cpl|Pvt|Adm|Det|Supt|Insp|St|Mt|Ft|vs?"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\. *|\b(No|Mar|Apr|Jun|Jul|\d)\. *(?=\d)"
)
_LONE_LINE_END = re.compile(r"(?<=\S)[ \t]*\r?\n(?=[ \t]*\S)")


def sentence_starts(text: str) -> list[int]:
    """Offsets at which sentences start. A line end closes a sentence, unless the text is hard-wrapped."""
    text = ascii_outline(text)  # The splitter can panic on a character of several bytes.
    if _WRAPPED_LINE.search(text) and max(map(len, _LINE_END.split(text))) <= _WIDEST_WRAP:
        text = _LONE_LINE_END.sub(lambda end: " " * len(end[0]), text)
    starts = (
        stretch.start() + sentence["start_index"]
        for stretch in _STRETCH.finditer(text)
        for sentence in get_sentence_boundaries("en", stretch[0])
        if not sentence["text"].isspace()
    )
    inside = {abbreviation.end() for abbreviation in _ABBREVIATION.finditer(text)}
    return [start for start in starts if start not in inside]
