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
_NO_VALUE = {"", "none", "null", "nan", "nat", "na", "n/a"}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Letter case, spaces and punctuation do not count in a field's name, nor does a leading `metadata.`."""
    return re.sub(rf"^\W*{_METADATA}[._]|[\W_]", "", name.lower())


class Fields:
    def __init__(self, options: ReadOptions) -> None:
        chosen = {"text": options.text_field, "id": options.id_field, "date": options.date_field}
        self.chosen = {field: name for field, name in chosen.items() if name}
        self.names = {field: [plain_name(name) for name in names.split()] for field, names in _NAMES.items()}
        self.names |= {field: [plain_name(name)] for field, name in self.chosen.items()}
        self._known = {_METADATA}.union(*self.names.values())

    def is_known(self, name: str) -> bool:
        return plain_name(name) in self._known

    def is_text(self, name: str) -> bool:
        return plain_name(name) in self.names["text"]

    def no_text_among(self, names: Iterable[str]) -> BadLayout:
        found = ", ".join(map(repr, names))[:200] or "none"
        return BadLayout(f"no field {self.chosen.get('text', 'text')!r}; found {found}. Name it with --text-field")

    def values_of(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row's values by plain name, with those of its `metadata`. Of two that share a name, the first counts."""
        metadata = next((value for name, value in row.items() if plain_name(name) == _METADATA), None)
        with suppress(TypeError, ValueError, RecursionError):
            metadata = json.loads(metadata)  # type: ignore[arg-type]
        values: dict[str, Any] = {}
        for name, value in [*row.items(), *(metadata.items() if isinstance(metadata, dict) else ())]:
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
        return next((value for name in self.names[field] if _is_value(value := values.get(name))), None)

    def string(self, values: Mapping[str, Any], field: str) -> str | None:
        """An id is kept as it is. Elsewhere, spellings of nothing such as "None" mean nothing."""
        for name in self.names[field]:
            if _is_value(value := values.get(name)):
                value = int(value) if isinstance(value, float) and value.is_integer() else value
                text = check_text(str(_decoded(value)), field)
                if field == "id":
                    return text
                if text.strip().lower() not in _NO_VALUE:
                    return text.strip()
        return None


def _is_value(value: Any) -> bool:
    return value is not None and value != "" and value == value  # NaN is not equal to itself.


def _decoded(value: Any) -> Any:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
