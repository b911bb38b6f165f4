"""Documents' labels as arrays over their batch."""

from collections.abc import Iterable, Sequence

import numpy as np

from ecr.document import ROLES, Document, MentionLabel, Span
from ecr.models.arguments import Arguments
from ecr.ragged import Ints
from ecr.text.pieces import Pieces, Spans


def locate_spans(pieces: Pieces, spans_by_article: Iterable[Iterable[Span]]) -> Spans:
    rows = [
        (origin + start, origin + end)
        for origin, spans in zip(pieces.text_starts[:-1].tolist(), spans_by_article, strict=True)
        for start, end in spans
    ]
    return pieces.locate(np.array(rows, dtype=np.int64).reshape(-1, 2))


def given_mentions(pieces: Pieces, documents: Sequence[Document]) -> tuple[list[MentionLabel], Spans]:
    """In text order."""
    ordered = [sorted(document.mentions or (), key=lambda label: (label.start, label.end)) for document in documents]
    spans = locate_spans(pieces, ([(label.start, label.end) for label in labels] for labels in ordered))
    return [label for labels in ordered for label in labels], spans


def given_arguments(pieces: Pieces, labels: Sequence[MentionLabel | None], triggers: Spans) -> Arguments:
    origins = pieces.text_starts[triggers.article].tolist()
    return Arguments.from_rows(
        [
            (mention, ROLES.index(argument.role), origins[mention] + argument.start, origins[mention] + argument.end)
            for mention, label in enumerate(labels)
            if label and label.arguments
            for argument in label.arguments
        ]
    )


def number_names(names: Iterable[str | None]) -> Ints:
    """A number from 1 for each distinct name, and 0 for None."""
    numbers: dict[str, int] = {}
    return np.array([0 if name is None else numbers.setdefault(name, len(numbers) + 1) for name in names], np.int64)
