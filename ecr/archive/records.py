"""An input row, once its fields are found and checked."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from ecr.archive.dates import readings
from ecr.archive.fields import Fields
from ecr.archive.language import ENGLISH, detect_language, names_english, names_language
from ecr.archive.pages import Page, extract_article
from ecr.choices import DateOrder
from ecr.document import Document
from ecr.errors import BadLayout, EmptyText
from ecr.given import parse_mentions

_DELETIONS = "del", "delete"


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
    """As the record's own field has it."""
    detected_language: str | None = None
    """None if the record names its language or brings mentions, or if its text does not show."""

    @property
    def is_wanted(self) -> bool:
        """False if the record says that it is in another language than English, or is found to be."""
        if self.language and names_language(self.language):
            return names_english(self.language)
        return self.detected_language in (None, ENGLISH)

    def named(self, article_id: str) -> Self:
        return replace(self, document=replace(self.document, id=article_id))


def unique_id(article_id: str, count: int) -> str:
    """Records with the same id and text are numbered, in order of file and position."""
    return f"{article_id}.{count}" if count > 1 else article_id


def read_record(row: Mapping[str, Any], fields: Fields, proven_order: DateOrder | None = None) -> Record:
    """Raises BadRecord. `proven_order` decides a date that can be read in several ways."""
    values = fields.values_of(row)
    text_name, title_name = fields.names["text"][0], fields.names["title"][0]
    if isinstance(page := values.get(text_name), Page):
        values[text_name], values[title_name] = extract_article(page)
    text, source_id, date_text = _text(row, values, fields), fields.string(values, "id"), fields.string(values, "date")
    given, language = fields.raw(values, "mentions"), fields.string(values, "language")
    days: Mapping[DateOrder, date] = readings(date_text, fields.date_order) if date_text else {}
    if len(set(days.values())) > 1:
        order = fields.date_order or proven_order
        days = {order: days[order]} if order and order in days else {}
    article_id = hashlib.sha256(f"{source_id!r}\n{text}".encode()).hexdigest()[:20]
    return Record(
        document=Document(article_id, text, None if given is None else parse_mentions(given, text)),
        source_id=source_id,
        date=next(iter(days.values()), None),
        date_text=date_text,
        **{field: fields.string(values, field) for field in ("title", "url", "outlet")},
        language=language,
        detected_language=None if given is not None or names_language(language) else detect_language(text),
    )


def _text(row: Mapping[str, Any], values: Mapping[str, Any], fields: Fields) -> str:
    try:
        if fields.is_absent(values, "text"):
            raise fields.no_text_among(row)
        return fields.text(values)
    except (BadLayout, EmptyText):
        if str(values.get("action")).lower() not in _DELETIONS:
            raise
    # As in a Factiva stream. Rows that are published are never taken back.
    raise EmptyText(f"the record deletes article {fields.string(values, 'id')!r}, whose earlier versions are kept")
