"""A user's own labels, as one JSON object a line."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from ecr.corpora.files import read_json_lines
from ecr.document import Document, Span
from ecr.given import check_text, checked_span, parse_mentions


class _Options(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    judged: list[Span] | None = None


def read_jsonl(root: Path, split: str) -> Iterator[Document]:
    """A mention with no chain is a singleton if the file labels any chain. Otherwise chains are unknown."""
    documents = list(read_json_lines(root / "jsonl" / f"{split}.jsonl", _read_line))
    has_chains = any(mention.chain for document in documents for mention in document.mentions or ())
    for number, document in enumerate(documents, 1):
        name = document.id or f"jsonl/{split}/{number}"
        mentions = tuple(
            replace(mention, chain=(mention.chain or f"{name}/singleton/{place}") if has_chains else None)
            for place, mention in enumerate(document.mentions or ())
        )
        yield replace(document, id=name, mentions=mentions)


def _read_line(record: dict[str, Any]) -> Document:
    fields = {name.lower(): value for name, value in record.items()}
    if missing := [name for name in ("text", "mentions") if name not in fields]:
        raise ValueError(f"no field {missing[0]!r}; found {list(record)}")
    text, options = check_text(fields["text"]), _Options.model_validate(fields)
    if not text.strip():
        raise ValueError("the text is empty")
    mentions = sorted(parse_mentions(fields["mentions"], text), key=lambda mention: (mention.start, mention.end))
    judged = [(0, len(text))] if options.judged is None else options.judged
    return Document(options.id or "", text, tuple(mentions), tuple(checked_span(*span, len(text)) for span in judged))
