"""Finds our fields under the names that archives give them."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ecr.archive.options import ReadOptions
from ecr.errors import BadLayout, EmptyText
from ecr.given import check_text

# For each field, the first name that holds a value is used.
_NAMES = {
    "text": "text maintext event_text body content article full_text article_text snippet",
    "id": "id an article_id doc_id",
    "date": "date date_publish publication_datetime publish_date pub_date publication_date published published_at",
    "title": "title headline",
    "url": "url link",
    "outlet": "outlet source_domain domain source_name newspaper media_name publisher",
    "language": "language language_code lang",
    "mentions": "mentions",
}
_METADATA = "metadata"
# Left by cutting a title inside an emoji. The range in between stands for undecodable bytes, which are an error.
_HALF_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_NO_VALUE = {"", "unknown", "none", "null", "nan", "nat", "na", "n/a"}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Letter case, and spaces or punctuation between words, do not count in a field's name."""
    if inner := re.fullmatch(rf"\W*{_METADATA}[._](.+)", name, re.IGNORECASE):
        return f"{_METADATA}.{plain_name(inner[1])}"
    return re.sub(r"\W|(?<=[^\W_])_", "", name.lower())


class Fields:
    def __init__(self, options: ReadOptions) -> None:
        chosen = {field: getattr(options, f"{field}_field") for field in _NAMES if field != "mentions"}
        self.date_order = options.date_order
        self.chosen: dict[str, str] = {field: name for field, name in chosen.items() if name}
        wanted = {field: names.split() for field, names in _NAMES.items()} | {f: [n] for f, n in self.chosen.items()}
        wanted |= {"mentions": []} if options.ignore_mentions else {}
        self.names = {
            field: [prefix + plain_name(name) for prefix in ("", f"{_METADATA}.") for name in names]
            for field, names in wanted.items()
        }
        self._known = {_METADATA}.union(*self.names.values())

    def name_of(self, field: str) -> str:
        """Where a format without names of its own must put the field."""
        return self.chosen.get(field, field)

    def is_known(self, name: str) -> bool:
        return plain_name(name) in self._known

    def is_text(self, name: str) -> bool:
        return plain_name(name) in self.names["text"]

    def is_absent(self, values: Mapping[str, Any], field: str) -> bool:
        return values.keys().isdisjoint(self.names[field])

    def found_in(self, row: Mapping[str, Any]) -> dict[str, list[str]]:
        """The row's own names for each of our fields."""
        own = {name: name for name in self.values_of(row)} | {plain_name(name): name for name in row}
        found = {field: [own[name] for name in names if name in own] for field, names in self.names.items()}
        return {field: names for field, names in found.items() if names}

    def no_text_among(self, names: Iterable[str]) -> BadLayout:
        found = ", ".join(map(repr, names))[:200] or "none"
        return BadLayout(f"no field {self.name_of('text')!r}; found {found}. Name it with --text-field")

    def values_of(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row's values by plain name, with those of its `metadata`. Of two that share a name, the first counts."""
        metadata = next((value for name, value in row.items() if plain_name(name) == _METADATA), None)
        with suppress(TypeError, ValueError, RecursionError):
            metadata = json.loads(metadata)  # type: ignore[arg-type]
        inner = {f"{_METADATA}.{name}": value for name, value in metadata.items()} if isinstance(metadata, dict) else {}
        values: dict[str, Any] = {}
        for name, value in [*row.items(), *inner.items()]:
            if values.get(plain_name(name)) in (None, ""):
                values[plain_name(name)] = value
        return values

    def text(self, values: Mapping[str, Any]) -> str:
        """A `body` follows its `snippet`, after an empty line."""
        for name in self.names["text"]:
            parts = [values.get("snippet"), values[name]] if name == "body" and name in values else [values.get(name)]
            parts = parts[-1:] if "text" in self.chosen else parts
            if texts := [text for part in parts if _is_value(part) and (text := check_text(_decoded(part))).strip()]:
                return check_text("\n\n".join(texts))
        raise EmptyText("the text is empty")

    def raw(self, values: Mapping[str, Any], field: str) -> Any:
        """Spellings of nothing, such as "None", mean nothing. Only an id is kept as it is."""
        for value in filter(_is_value, map(values.get, self.names[field])):
            if field == "id" or not (isinstance(value, str) and value.strip().lower() in _NO_VALUE):
                return value
        return None

    def string(self, values: Mapping[str, Any], field: str) -> str | None:
        value = self.raw(values, field)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        elif isinstance(value, bytes):
            value = _decoded(value) if _decoded(value).isprintable() else value.hex()
        elif value is None:
            return None
        text = check_text(_HALF_CHARACTER.sub("\ufffd", str(value)), field)
        return text if field == "id" else text.strip()


def _is_value(value: Any) -> bool:
    return value is not None and not isinstance(value, bool) and value != "" and value == value  # NaN equals nothing.


def _decoded(value: Any) -> Any:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
