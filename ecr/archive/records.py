"""An input row, once its fields are found and checked."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from ecr.archive.dates import readings
from ecr.archive.fields import Fields
from ecr.choices import DateOrder
from ecr.document import Document
from ecr.given import parse_mentions

_ENGLISH_OR_UNKNOWN = re.compile(
    r"(?<![a-z])(en(us|gb)?|eng|english|englisch|anglais|ingl[eé]s|un[dk]?|undetermined|mul|xx|auto|other|not)(?![a-z])"
    r"|^[\W\d]*$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Record:
    document: Document
    """Its id is the article's."""
    source_id: str | None
    date: date | None
    date_text: str | None
    title: str | None
    url: str | None
    outlet: str | None
    language: str | None

    @property
    def is_wanted(self) -> bool:
        """False if the record says that it is in another language than English."""
        return bool(_ENGLISH_OR_UNKNOWN.search(self.language or ""))


def read_record(row: Mapping[str, Any], fields: Fields, proven_order: Callable[[], DateOrder | None]) -> Record:
    """Raises BadRecord. `proven_order` is asked only for a date that can be read in several ways."""
    values = fields.values_of(row)
    if fields.is_absent(values, "text"):
        raise fields.no_text_among(row)
    text, source_id, date_text = fields.text(values), fields.string(values, "id"), fields.string(values, "date")
    given = fields.raw(values, "mentions")
    days = readings(date_text, fields.date_order) if date_text else {}
    if len(set(days.values())) > 1:
        order = fields.date_order or proven_order()
        days = {order: days[order]} if order in days else {}
    article_id = hashlib.sha256(f"{source_id!r}\n{text}".encode()).hexdigest()[:20]
    return Record(
        document=Document(article_id, text, None if given is None else parse_mentions(given, text)),
        source_id=source_id,
        date=next(iter(days.values()), None),
        date_text=date_text,
        **{field: fields.string(values, field) for field in ("title", "url", "outlet", "language")},
    )
