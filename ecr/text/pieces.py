"""Cuts texts into the encoder's pieces, and groups those into words, sentences and windows."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
import tokenizers

from ecr.ragged import Ints, bounds_of, row_of, under_budget
from ecr.text.sentences import sentence_starts
from ecr.text.spelling import plain

LONGEST_WORD = 16
"""In pieces. A longer run counts as several words."""


@dataclass(frozen=True)
class Spans:
    """Stretches of a batch's texts, each located at every level. Ranges are rows of start and stop."""

    characters: Ints
    pieces: Ints
    words: Ints
    sentence: Ints
    article: Ints

    def __len__(self) -> int:
        return len(self.article)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Pieces:
    """A batch of texts, laid end to end. Every text has at least one piece."""

    text: str
    text_starts: Ints
    ids: Ints
    offsets: Ints
    # Each of these holds the piece at which each unit starts, and at last the number of pieces.
    word_bounds: Ints
    sentence_bounds: Ints
    window_bounds: Ints
    article_bounds: Ints

    def locate(self, characters: Ints) -> Spans:
        """A span takes the pieces that it touches, or a neighbour in its own text if it touches none."""
        article = row_of(self.text_starts, characters[:, 0])
        first = np.searchsorted(self.offsets[:, 1], characters[:, 0], side="right")
        first = np.minimum(first, self.article_bounds[article + 1] - 1)
        stop = np.maximum(np.searchsorted(self.offsets[:, 0], characters[:, 1]), first + 1)
        words = np.stack([row_of(self.word_bounds, first), row_of(self.word_bounds, stop - 1) + 1], axis=1)
        return Spans(characters, np.stack([first, stop], axis=1), words, row_of(self.sentence_bounds, first), article)

    def characters_of(self, words: Ints) -> Ints:
        """The character ranges of word ranges."""
        first, stop = self.word_bounds[words].T
        return np.stack([self.offsets[first, 0], self.offsets[stop - 1, 1]], axis=1)

    @cached_property
    def sentence_words(self) -> Ints:
        """`sentence_bounds`, counted in words."""
        return np.searchsorted(self.word_bounds, self.sentence_bounds)


class Tokenizer:
    def __init__(self, definition: str, window: int) -> None:
        """`definition` is the content of a `tokenizer.json`, and `window` the most pieces encoded together."""
        self._window = window
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A "[SEP]" in an article is text like any other.
        self.opener, self.closer = self._tokenizer.encode("").ids

    def __call__(self, texts: Sequence[str]) -> Pieces:
        lines = [plain(text).replace("\r", " ").replace("\n", " ") for text in texts]
        encodings = self._tokenizer.encode_batch(lines, add_special_tokens=False)
        ids, offsets, words, sentences, windows = zip(*map(self._segment, texts, encodings), strict=True)
        text_starts = bounds_of([len(text) + 1 for text in texts])
        article_bounds = bounds_of([len(row) for row in ids])

        def join_bounds(starts: Sequence[Ints]) -> Ints:
            return np.concatenate([*map(np.add, starts, article_bounds), article_bounds[-1:]])

        return Pieces(
            text="\n".join(texts),
            text_starts=text_starts,
            ids=np.concatenate(ids),
            offsets=np.concatenate(list(map(np.add, offsets, text_starts))),
            word_bounds=join_bounds(words),
            sentence_bounds=join_bounds(sentences),
            window_bounds=join_bounds(windows),
            article_bounds=article_bounds,
        )

    def _segment(self, text: str, encoding: tokenizers.Encoding) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        """One text's ids and offsets, and the pieces at which its words, sentences and windows start."""
        offsets = np.fromiter(chain.from_iterable(encoding.offsets), np.int64).reshape(-1, 2)
        visible = offsets[:, 0] < offsets[:, 1]
        if not visible.any():
            zero = np.zeros(1, dtype=np.int64)
            return zero + self.closer, np.zeros((1, 2), dtype=np.int64), zero, zero, zero
        ids, offsets = np.array(encoding.ids)[visible], offsets[visible]
        runs = np.flatnonzero(np.diff(np.array(encoding.word_ids)[visible], prepend=-1))
        positions = np.arange(len(ids))
        words = np.flatnonzero((positions - runs[row_of(runs, positions)]) % LONGEST_WORD == 0)
        starts = np.searchsorted(offsets[words, 0], [0, *sentence_starts(text)])
        sentences = self._cut_long(np.unique(np.append(words, len(ids))[[*starts, -1]]), words)
        windows = under_budget(pairwise(sentences), lambda sentence: sentence[1] - sentence[0], self._window)
        return ids, offsets, words, np.array(sentences[:-1]), np.array([window[0][0] for window in windows])

    def _cut_long(self, bounds: Ints, words: Ints) -> list[int]:
        """Cuts each sentence that overfills a window, between two words."""
        cuts = [0]
        for stop in bounds[1:].tolist():
            while (rest := stop - cuts[-1]) > self._window:
                reach = cuts[-1] + min(self._window, max(rest // 2, LONGEST_WORD))
                cuts.append(int(words[np.searchsorted(words, reach, side="right") - 1]))
            cuts.append(stop)
        return cuts
