"""A part-of-speech tagger: an averaged perceptron on hashed features of a word and its neighbours."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ecr.docrep.config import TAGS
from ecr.docrep.words import Words
from ecr.ragged import Ints, row_of, tiles

Weights = NDArray[np.int8]

_BUCKETS = 131_071
_EPOCHS, _BATCH = 5, 256
_WORD, _SHAPE, _ENDING = 0, 1, 2
_VIEWS = 9
# A feature joins one or two views, each of the word that is so many places away.
_FEATURES = [
    *([(0, view)] for view in range(_VIEWS)),
    *([(place, _WORD)] for place in (-2, -1, 1, 2)),
    *([(place, view)] for place in (-1, 1) for view in (_SHAPE, _ENDING)),
    *([(0, view), (place, _WORD)] for place in (-1, 1) for view in (_WORD, _ENDING)),
    [(0, _SHAPE), (-1, _SHAPE)],
]
_KINDS = (re.compile("[A-Z]+"), "A"), (re.compile(r"[^\W\dA-Z]+"), "a"), (re.compile(r"\d+"), "0")


def tag(weights: Weights, words: Words) -> Ints:
    """Each word's place in `TAGS`."""
    return _best(weights, _features(words))


def train_tagger(words: Words, tags: Ints) -> Weights:
    """It sums whole numbers, so the same words always give the same weights."""
    features, rng = _features(words), np.random.default_rng(0)
    weights = np.zeros((_BUCKETS, len(TAGS)), np.int32)
    timed, step = np.zeros(weights.shape, np.int64), 1  # Each change times its step, which gives the average.
    for _ in range(_EPOCHS):
        order = rng.permutation(len(tags))
        for tile in tiles(len(order), _BATCH):
            rows = order[tile]
            guesses = _best(weights, features[rows])
            wrong = guesses != tags[rows]
            for labels, change in ((tags[rows], 1), (guesses, -1)):
                cells = features[rows[wrong]], labels[wrong, None]
                np.add.at(weights, cells, change)
                np.add.at(timed, cells, change * step)
            step += 1
    average = weights - timed / step
    levels: Weights = (average * (127 / max(np.abs(average).max(), 1))).round().astype(np.int8)
    return levels


def _best(weights: NDArray[np.integer], features: Ints) -> Ints:
    return weights[features.T].sum(0, dtype=np.int32).argmax(1)


def _features(words: Words) -> Ints:
    views = np.array([_views(spelling) for spelling in words.spellings])[words.spelling]
    here = np.arange(len(words))
    sentence = row_of(words.sentence_bounds, here)
    first, stop = words.sentence_bounds[sentence], words.sentence_bounds[sentence + 1]
    columns = []
    for number, parts in enumerate(_FEATURES, 1):
        column = np.full(len(words), number)
        for place, view in parts:
            there = here + place
            value = np.where((first <= there) & (there < stop), views[there % len(words), view], 0)
            column = (column * 1_000_003 + value) % _BUCKETS
        columns.append(column)
    return np.stack(columns, axis=1)


def _views(spelling: str) -> list[int]:
    word, shape = spelling.lower(), spelling
    for kind, sign in _KINDS:
        shape = kind.sub(sign, shape)
    views = word, shape, word[-2:], word[-1:], word[-3:], word[-4:], word[:1], word[:3], spelling
    return [crc32(view.encode()) for view in views]
