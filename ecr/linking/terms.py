"""The terms of sketches, as weighted rows that can be compared."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from ecr.linking.lexicon import Lexicon, unit
from ecr.linking.sketch import HASH_SHIFT, NAME, NUMBER, PLACE
from ecr.ragged import Floats, Ints


class Terms:
    """Some lists of terms. `stems` names the columns of `sparse`, and the other fields have a row for each term."""

    def __init__(self, lists: pa.Array | pa.ChunkedArray, lexicon: Lexicon) -> None:
        terms = np.asarray(pc.list_flatten(lists), np.int64)
        words = pa.array(terms >> HASH_SHIFT).dictionary_encode()
        stems, rarities, is_common = lexicon.look_up(np.asarray(words.dictionary))
        word = np.asarray(words.indices)
        self.stems, column = np.unique(stems, return_inverse=True)
        self.columns, self.rarities = column[word], rarities[word]
        self.rows = np.repeat(np.arange(len(lists)), pc.list_value_length(lists))
        self.places, self.is_name, self.is_number = (
            terms & PLACE,
            (terms & NAME > 0) & ~is_common[word],
            terms & NUMBER > 0,
        )
        self._count, self._lexicon = len(lists), lexicon

    def sparse(self, weights: Any) -> csr_array:
        """A unit row for each list."""
        kept = np.flatnonzero(weights > 0)
        cells = weights[kept], self.columns[kept], np.searchsorted(self.rows[kept], np.arange(self._count + 1))
        rows = csr_array(cells, (self._count, len(self.stems)), np.float32)
        rows.sum_duplicates()
        rows.data /= np.repeat(np.sqrt(rows.power(2).sum(1)), np.diff(rows.indptr))
        return rows

    def dense(self, rows: csr_array) -> Floats:
        """The meaning of each row's words together."""
        return unit(rows @ self._meanings)

    @cached_property
    def _meanings(self) -> Floats:
        return self._lexicon.meanings(self.stems)


class Pairs:
    """Pairs of rows. Each measure is the same whichever of the two comes first."""

    def __init__(self, ours: Ints, theirs: Ints) -> None:
        self.ours, self.theirs = ours, theirs

    def overlap(self, rows: csr_array) -> Floats:
        return np.sqrt(rows[self.ours].multiply(rows[self.theirs]).sum(1))

    def cosine(self, vectors: Floats) -> Floats:
        return np.einsum("ij,ij->i", vectors[self.ours], vectors[self.theirs])

    def coverage(self, rows: csr_array, others: csr_array) -> list[Floats]:
        """How much of one's row is in the other's row of `others`, each way round; and whether the two conflict."""
        shares, present = rows.power(2), others.sign()
        ways = (self.ours, self.theirs), (self.theirs, self.ours)
        least, most = _unordered(*(shares[one].multiply(present[other]).sum(1) for one, other in ways))
        return [least, most, self.ends(np.diff(rows.indptr) > 0)[0] * np.exp(-8 * most)]

    def ends(self, values: Any) -> list[Any]:
        return _unordered(values[self.ours], values[self.theirs])


def _unordered(one: Any, other: Any) -> list[Any]:
    return [np.minimum(one, other), np.maximum(one, other)]
