"""Exact-match scoring of triggers, types and arguments."""

from collections.abc import Hashable
from collections.abc import Set as AbstractSet

from ecr.metrics.scores import Score


def score_spans(key: AbstractSet[Hashable], response: AbstractSet[Hashable]) -> Score:
    """An item holds all that must be right, such as `(document, start, end, type)`."""
    shared = len(key & response)
    return Score.from_counts(shared, len(key), shared, len(response))
