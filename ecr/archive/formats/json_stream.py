"""Takes JSON values one at a time from a text of any length."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ecr.archive.formats.rows import DAMAGE, LONGEST_LINE, Damage, check_skipped, is_outage
from ecr.errors import BadLayout, BadRecord

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")  # Joined files each bring a byte order mark.
_SCALAR = re.compile(r"[^\s,\]}]*")
_TO_BRACKET = re.compile(r'[^"{}\[\]]*')
_TO_QUOTE = re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)
_LONGEST_SCALAR = 1000
_DEEPEST = 500


class JsonStream:
    """Unlike an event parser, it goes on after a value that is invalid, undecodable or too long to hold."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._text, self._at = "", 0
        self._damage: Exception | None = None

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        skipped = 0
        while self._pass(_SPACE) == len(self._text):
            skipped = check_skipped(skipped + len(self._text))
            if not self._read_more():
                return ""
        return self._text[self._at]

    def accept(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self._at += is_next
        return is_next

    def unexpected(self, expected: str) -> Damage:
        return Damage(
            f"the JSON has {self.peek()!r} in place of {expected}" if self.peek() else "the JSON is cut short"
        )

    def ahead(self, size: int) -> str:
        """The next characters, which stay to be read. Damage among them is raised when they are."""
        parts = [self._text[self._at :]]
        held = len(parts[0])
        try:
            while held < size and (chunk := next(self._chunks, None)) is not None:
                parts.append(chunk)
                held += len(chunk)
        except DAMAGE as error:
            if is_outage(error):
                raise
            self._damage = error
        self._text, self._at = "".join(parts), 0
        return self._text[:size]

    def glance(self) -> Any:
        """The next value, if it is valid and already in memory. It stays to be read."""
        self.peek()
        return self._decode()[0]

    def value(self) -> Any:
        """The next value, or a BadRecord in its place."""
        if self.peek() not in ("{", "[", '"'):
            return _parse(self._scalar())
        value, self._at = self._decode()
        return self._delimited() if value is None else value

    def _decode(self) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            return None, self._at

    def _scalar(self) -> str:
        if len(self._text) - self._at < _LONGEST_SCALAR:
            self.ahead(_LONGEST_SCALAR)
        start = self._at
        if self._pass(_SCALAR) in (start, len(self._text)):
            raise self.unexpected("a value")
        return self._text[start : self._at]

    def _delimited(self) -> Any:
        """Finds the value's end by its brackets and quotes, and keeps its text only while that is short enough."""
        parts, size, start, depth, is_quoted = [], 0, self._at, 0, False
        while True:
            end = self._pass(_TO_QUOTE if is_quoted else _TO_BRACKET)
            mark = self._text[end : end + 1]
            if mark in ("", "\\"):
                size = check_skipped(size + end - start)
                if size <= LONGEST_LINE:
                    parts.append(self._text[start:end])
                if not self._read_more():
                    raise Damage("the JSON is cut short, or a quote or bracket is not closed")
                start = 0
                continue
            self._at += 1
            is_quoted ^= mark == '"'
            depth += (mark in "{[") - (mark in "}]")
            if depth > _DEEPEST:
                raise Damage("the JSON is nested too deeply")
            if not (depth or is_quoted):
                break
        if size + self._at - start > LONGEST_LINE:
            return BadRecord(f"the record is longer than {LONGEST_LINE:,} characters")
        return _parse("".join(parts) + self._text[start : self._at])

    def _pass(self, pattern: re.Pattern[str]) -> int:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return self._at

    def _read_more(self) -> bool:
        if self._damage:
            raise self._damage
        chunk = next(self._chunks, None)
        self._text, self._at = self._text[self._at :] + (chunk or ""), 0
        return chunk is not None


def _parse(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        problem = f"{error.msg}: its line {error.lineno}" if isinstance(error, json.JSONDecodeError) else error
        return BadLayout(f"the record is not valid JSON ({problem})")
