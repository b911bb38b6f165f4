"""The Python API, which runs in this process and needs no Ray."""

import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ecr.choices import Precision
from ecr.document import Document
from ecr.errors import BadRecord, UserError
from ecr.given import check_text, parse_mentions
from ecr.inference.engine import Engine
from ecr.inference.results import Article
from ecr.models.folder import read_model
from ecr.own_types import TypesSource

Text = str | Mapping[str, Any]
"""A text, or a record with `text` and, optionally, `mentions`."""


class Model:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def resolve(self, texts: Iterable[Text]) -> list[Article]:
        """An article for each text, in order."""
        return list(self.stream(texts))

    def stream(self, texts: Iterable[Text]) -> Iterator[Article]:
        """Like `resolve`, but holds only one batch at a time."""
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise UserError("give a list of texts, such as [text] or table['text']")
        return self.engine.resolve(_document(number, text) for number, text in enumerate(texts))


def load(
    model: str | Path = "fast",
    *,
    types: TypesSource | None = None,
    device: str | None = None,
    precision: Precision | None = None,
) -> Model:
    """`model` is a shipped model's name or a model folder. The defaults are the fastest that this machine has."""
    return Model(Engine(read_model(model, types), device, precision))


def _document(number: int, item: Text) -> Document:
    record = item if isinstance(item, Mapping) else {"text": item}
    try:
        text, mentions = check_text(record.get("text")), record.get("mentions")
        is_absent = mentions is None or (isinstance(mentions, float) and math.isnan(mentions))
        return Document(str(number), text, None if is_absent else parse_mentions(mentions, text))
    except BadRecord as error:
        raise BadRecord(f"texts[{number}]: {error}") from None
