"""Finds each article's neighbours in a whole archive, by searching shelves of bounded size.

An article stands once among all the others in order of date, and once more under each of its most telling words, again
by date. That row is cut into shelves. So it meets the articles of its days, and those that share a name with it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import faiss
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ecr.linking.stories import timeliness
from ecr.ragged import Floats, Ints

NEIGHBOURS = 12
SHELF_SIZE = 2048

_LEAST_LIKENESS = 0.1 * 127**2
_ARTICLE_BITS = 32


@dataclass(frozen=True)
class Shelf:
    """Its fields have a row for each article."""

    articles: Ints
    signatures: NDArray[np.int8]
    days: Floats
    is_new: NDArray[np.bool_]


def fill_shelves(by_date: Ints, keys: Ints, is_new: NDArray[np.bool_]) -> Iterator[Ints]:
    """The articles of each shelf that has a new one. Shelves overlap, so that a cut parts no next-door neighbours."""
    row = by_date
    if len(by_date) > SHELF_SIZE:
        places = np.sort(keys[by_date] << _ARTICLE_BITS | np.arange(len(by_date))[:, None], axis=None)
        places = places[np.searchsorted(places, 0) :]
        repeats = np.diff(places >> _ARTICLE_BITS) == 0
        is_shared = np.append(repeats, False) | np.append(False, repeats)
        row = np.concatenate([by_date, by_date[places[is_shared[: len(places)]].astype(np.uint32)]])
    overlap = SHELF_SIZE // 8
    for start in range(0, max(len(row) - overlap, 1), SHELF_SIZE - overlap):
        shelf = row[start : start + SHELF_SIZE]
        if is_new[shelf].any():
            yield shelf[np.sort(np.unique(shelf, return_index=True)[1])]


def search_shelf(shelf: Shelf) -> pa.RecordBatch:
    """For each new article, its neighbours, each packed under its likeness. Zero is none."""
    vectors, ours = shelf.signatures.astype(np.float32), np.flatnonzero(shelf.is_new)
    products, theirs = faiss.knn(vectors[ours], vectors, 3 * NEIGHBOURS, faiss.METRIC_INNER_PRODUCT)
    is_near = (products > _LEAST_LIKENESS) & (theirs != ours[:, None])
    likeness = np.where(is_near, products, 0) * timeliness(shelf.days[ours, None] - shelf.days[theirs])
    packed = _best(is_near * (likeness.astype(np.int64) << _ARTICLE_BITS | shelf.articles[theirs]))
    return pa.record_batch([shelf.articles[ours], *packed.T], ["article", *map(str, range(NEIGHBOURS))])


def gather_neighbours(found: Iterable[pa.RecordBatch], count: int) -> tuple[Ints, Floats]:
    """A row for each article: its neighbours on any shelf, best first, and their likeness, which is 0 for none."""
    packed = np.zeros((count, NEIGHBOURS), np.int64)
    for batch in found:
        articles, *columns = map(np.asarray, batch.columns)
        packed[articles] = _best(np.column_stack([packed[articles], *columns]))
    return packed & (1 << _ARTICLE_BITS) - 1, np.divide(packed >> _ARTICLE_BITS, 127**2, dtype=np.float32)


def _best(packed: Ints) -> Ints:
    packed = np.sort(packed)
    packed[:, 1:] *= np.diff(packed) > 0
    return np.sort(packed)[:, : -NEIGHBOURS - 1 : -1]
