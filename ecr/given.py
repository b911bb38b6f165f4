"""Checks the text and mentions that a user gives."""

from operator import methodcaller
from typing import Any

import orjson
from pydantic import ConfigDict, TypeAdapter, ValidationError

from ecr.document import MentionLabel, Span
from ecr.errors import BadRecord
from ecr.settings import first_problem

MOST_CHARACTERS = 1_000_000
MOST_MENTIONS = 100_000
_MOST_COVERAGE = 5 * MOST_CHARACTERS
_FIELDS = ("start", "end", "type", "chain", "arguments", "role")

_MENTIONS = TypeAdapter(tuple[MentionLabel, ...], config=ConfigDict(coerce_numbers_to_str=True))


def check_text(text: object, field: str = "text") -> str:
    if not isinstance(text, str):
        raise BadRecord(f"the {field} is of type {type(text).__name__}, not a string")
    if len(text) > MOST_CHARACTERS:
        raise BadRecord(f"the {field} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        advice = "if the file is not UTF-8, give --encoding"
        raise BadRecord(f"the {field} is not valid Unicode at character {error.start}; {advice}") from None
    return text


def checked_span(start: int, end: int, length: int, unit: str = "characters") -> Span:
    if not (type(start) is type(end) is int and 0 <= start < end <= length):
        raise ValueError(f"{start!r} to {end!r} is not a span of the text, which has {length} {unit}")
    return start, end


def parse_mentions(value: Any, text: str) -> tuple[MentionLabel, ...]:
    """From a list of `{start, end}` with optional `type`, `chain` and `arguments`, or from that list as JSON."""
    try:
        # The round trip also makes plain lists and numbers of numpy's.
        value = orjson.loads(value if isinstance(value, str) else orjson.dumps(value, default=methodcaller("tolist")))
        if not isinstance(value, list):
            raise BadRecord("mentions must be a list of {start, end}")
        if len(value) > MOST_MENTIONS:
            raise BadRecord(f"there are {len(value):,} mentions, and the limit is {MOST_MENTIONS:,}")
        mentions = _MENTIONS.validate_json(orjson.dumps([_known_fields(mention) for mention in value]))
    except ValidationError as error:
        raise BadRecord(f"mentions.{first_problem(error)}") from None
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        raise BadRecord(f"mentions are not valid JSON: {error}") from None
    spans = [(mention.start, mention.end) for mention in mentions]
    spans += [(argument.start, argument.end) for mention in mentions for argument in mention.arguments or ()]
    try:
        for start, end in spans:
            checked_span(start, end, len(text))
    except ValueError as error:
        raise BadRecord(f"mentions: {error}") from None
    if sum(end - start for start, end in spans) > _MOST_COVERAGE:
        raise BadRecord(f"mentions and their arguments span more than {_MOST_COVERAGE:,} characters in all")
    return mentions


def _known_fields(label: Any) -> Any:
    """Field names and roles in any letter case. True and false are not offsets."""
    if not isinstance(label, dict):
        return label
    fields = {str(name).lower(): str(value) if isinstance(value, bool) else value for name, value in label.items()}
    if isinstance(fields.get("role"), str):
        fields["role"] = fields["role"].lower()
    elif isinstance(fields.get("arguments"), list):
        fields["arguments"] = [_known_fields(argument) for argument in fields["arguments"]]
    return {name: fields[name] for name in _FIELDS if name in fields}
