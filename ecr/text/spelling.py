"""Plainer spellings of a text. Each replacement is one code point, so offsets stay as they are."""

import re

_PLAIN = ((re.compile(r"[^\S \r\n]"), " "), (re.compile("[“”„]"), '"'), (re.compile("[‘’]"), "'"))
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def plain(text: str) -> str:
    """With one kind of space and straight quotes."""
    for pattern, spelling in _PLAIN:
        text = pattern.sub(spelling, text)
    return text


def ascii_outline(text: str) -> str:
    """Any other character becomes an ASCII one of its kind."""
    return _NOT_ASCII.sub(lambda found: "A" if found[0].isupper() else "a" if found[0].isalpha() else "-", plain(text))
