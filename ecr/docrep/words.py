"""A run of whole sections of a batch, counted in words."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ecr.docrep.config import WIDEST_SPAN
from ecr.ragged import Ints, row_of
from ecr.text.pieces import Pieces
from ecr.text.spelling import plain

SECTION = 8192
"""In pieces. A longer article is read as several sections, each with its own document vector."""
_LONGEST_SPELLING = 40


def section_bounds(pieces: Pieces) -> Ints:
    """The word at which each section starts, and at last the number of words."""
    starts = pieces.window_bounds[:-1]
    article = row_of(pieces.article_bounds, starts)
    section = (starts - pieces.article_bounds[article]) // SECTION
    is_first = (np.diff(article, prepend=-1) != 0) | (np.diff(section, prepend=-1) != 0)
    return np.searchsorted(pieces.word_bounds, np.append(starts[is_first], len(pieces.ids)))


@dataclass(frozen=True)
class Words:
    spellings: list[str]
    """The distinct ones."""
    spelling: Ints
    """Of each word."""
    piece_ids: Ints
    pieces: Ints
    """Each word's range in `piece_ids`."""
    # Each of these holds the word at which each unit starts, and at last the number of words.
    sentence_bounds: Ints
    window_bounds: Ints
    section_bounds: Ints

    @classmethod
    def of(cls, pieces: Pieces, sections: Ints) -> Self:
        """`sections` is a run of `section_bounds`. Words are counted from its start."""
        first, stop = sections[[0, -1]]
        words = np.add.outer(np.arange(first, stop), [0, 1])
        characters = pieces.characters_of(words)
        text, numbers = plain(pieces.text[characters[0, 0] : characters[-1, 1]]), dict[str, int]()
        spelling = [
            numbers.setdefault(text[start:end][:_LONGEST_SPELLING], len(numbers))
            for start, end in (characters - characters[0, 0]).tolist()
        ]

        def own(bounds: Ints) -> Ints:
            bounds = np.searchsorted(pieces.word_bounds, bounds)
            return bounds[(first <= bounds) & (bounds <= stop)] - first

        bounds = own(pieces.sentence_bounds), own(pieces.window_bounds), sections - first
        return cls(list(numbers), np.array(spelling), pieces.ids, pieces.word_bounds[words], *bounds)

    def __len__(self) -> int:
        return len(self.spelling)

    def sentence_stops(self, words: Ints) -> Ints:
        return self.sentence_bounds[row_of(self.sentence_bounds, words) + 1]

    def clipped(self, spans: Ints) -> Ints:
        """As much of each span as the network reads."""
        first, stop = spans.T
        return np.stack([first, np.min([stop, first + WIDEST_SPAN, self.sentence_stops(first)], axis=0)], axis=1)
