"""Which spans are candidates, which of those are kept, and which pairs are scored. Spans are ranges of words."""

import numpy as np

from ecr.docrep.config import TAGS, DocrepConfig
from ecr.docrep.words import Words
from ecr.ragged import Floats, Ints, bounds_of, first_of_run, ranges, row_of


def candidate_spans(words: Words, tags: Ints, config: DocrepConfig) -> Ints:
    """In text order, the short spans within a sentence whose words all have listed tags."""
    is_wordlike = np.array([any(map(str.isalnum, spelling)) for spelling in words.spellings])[words.spelling]
    unlisted_before = bounds_of(~np.isin(TAGS, config.tags or TAGS)[tags])
    first = np.flatnonzero(is_wordlike)
    counts = np.minimum(words.sentence_stops(first) - first, config.longest_span)
    first, stop = np.repeat(first, counts), ranges(first + 1, counts)
    return np.stack([first, stop], axis=1)[is_wordlike[stop - 1] & (unlisted_before[first] == unlisted_before[stop])]


def best_spans(words: Words, spans: Ints, scores: Floats, spans_per_word: float) -> Ints:
    """The places of each section's best spans, in order."""
    section = row_of(words.section_bounds, spans[:, 0])
    order = np.lexsort((-scores, section))
    rank = np.arange(len(order)) - first_of_run(section[order])
    return np.sort(order[rank < spans_per_word * np.diff(words.section_bounds)[section[order]]])


def without_overlaps(spans: Ints, scores: Floats) -> Ints:
    """The places of the spans that share no word with a better one that stays, in order."""
    taken: set[int] = set()
    kept = []
    for place in np.argsort(-scores, kind="stable").tolist():
        if taken.isdisjoint(span := range(*spans[place])):
            taken.update(span)
            kept.append(place)
    return np.array(sorted(kept), np.int64)


def antecedent_pairs(article: Ints, later: Ints, most: int) -> tuple[Ints, Ints]:
    """Each of the `later` mentions with each of the nearest before it in its article."""
    counts = np.minimum(later - np.searchsorted(article, article[later]), most)
    return np.repeat(later, counts), ranges(later - counts, counts)
