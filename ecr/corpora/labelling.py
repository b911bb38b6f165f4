"""Builds documents for the corpora whose spans are kept as their labellers drew them."""

import logging
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from html import unescape
from typing import Any, TypeVar

from ecr.corpora.conventions import in_text_order
from ecr.corpora.spacing import cover, join_sentences
from ecr.document import REALIS, ArgumentLabel, Document, MentionLabel, Realis, Role, Span
from ecr.given import checked_span

TokenSentence = tuple[Sequence[str], Sequence[MentionLabel]]
"""A sentence's tokens, and its mentions with offsets that count those tokens."""

_Label = TypeVar("_Label", MentionLabel, ArgumentLabel)


def quoted_span(text: str, start: int, end: int, quote: str | None = None) -> Span:
    """A span less its outer spaces. It must spell `quote`, except for spacing and escapes such as `&amp;`."""
    words = text[slice(*checked_span(start, end, len(text)))]
    if quote is not None and unescape(words).split() != unescape(quote).split():
        raise ValueError(f"the source has {words!r} at {start} to {end}, and not {quote!r}")
    start += len(words) - len(words.lstrip())
    return start, start + len(words.strip())


def token_span(label: Mapping[str, Any], tokens: Sized) -> Span:
    """A label's `start` and `end`, which count these tokens."""
    return checked_span(label["start"], label["end"], len(tokens), "tokens")


def with_arguments(mention: MentionLabel, fillers: Sequence[tuple[Role, Span | None]]) -> MentionLabel:
    """Each role takes the filler nearest to the trigger, and is unknown if none of its fillers is in the text."""
    found = [ArgumentLabel(role, *span) for role, span in fillers if span and span[0] < span[1]]
    nearest: dict[Role, ArgumentLabel] = {}
    for argument in sorted(found, key=lambda label: max(label.start - mention.end, mention.start - label.end)):
        nearest.setdefault(argument.role, argument)
    unknown = frozenset(role for role, _ in fillers if role not in nearest)
    return replace(mention, arguments=tuple(nearest.values()), unknown_roles=unknown)


def realis_named(name: str | None) -> Realis | None:
    """In any letter case. None if it is not one of KBP's three."""
    return next((realis for realis in REALIS if realis == (name or "").lower()), None)


def from_text(name: str, text: str, mentions: Sequence[MentionLabel], judged: Iterable[Span]) -> Document:
    """Of triggers that overlap, the first is kept. A trigger outside `judged` is judged alone, so that it can score."""
    kept = in_text_order(mentions)
    if dropped := len(mentions) - len(kept):
        logging.getLogger(__name__).info("%s: dropped %d overlapping triggers", name, dropped)
    spans = [(start, end) for start, end in judged if start < end]
    spans += [(m.start, m.end) for m in kept if spans and not any(start <= m.start < end for start, end in spans)]
    return Document(name, text, kept, tuple(sorted(spans)))


def from_tokens(name: str, sentences: Sequence[TokenSentence]) -> Document:
    """The whole text is judged."""
    text, offsets = join_sentences(tokens for tokens, _ in sentences)
    mentions = [
        replace(
            _in_characters(m, spans), arguments=m.arguments and tuple(_in_characters(a, spans) for a in m.arguments)
        )
        for (_, labels), spans in zip(sentences, offsets, strict=True)
        for m in labels
    ]
    return from_text(name, text, mentions, [(0, len(text))])


def _in_characters(label: _Label, offsets: Sequence[Span]) -> _Label:
    start, end = cover(offsets, label.start, label.end)
    return replace(label, start=start, end=end)
