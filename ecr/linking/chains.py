"""What chains say, and how alike two of them are."""

import faiss
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecr.linking.lexicon import Lexicon, unit
from ecr.linking.sketch import ARG0, ARG1, NEAR, TIME, TRIGGER, WHERE, name_basis
from ecr.linking.terms import Pairs, Terms
from ecr.ragged import Floats, bounds_of, ranges

_CANDIDATES, _LEAST_LIKENESS = 20, 0.3
_KIND_SIZE = 8
_LIGHT_RARITY, _LIGHT_OVERLAP = 0.13, 0.65
_ROLES = (ARG0, ARG1, TIME, WHERE)


class Chains:
    """The sketched chains of some articles. Vectors that were made with another basis are passed over."""

    def __init__(self, sketches: pa.Table, lexicon: Lexicon, basis: Floats) -> None:
        chains = pc.list_flatten(sketches["chains"]).combine_chunks()
        self._counts = np.asarray(pc.list_value_length(sketches["chains"]), np.int64)
        self.article = np.repeat(np.arange(len(sketches)), self._counts)
        self.number, self._mentions, self._start = (
            np.asarray(chains.field(n)) for n in ("number", "mentions", "start")
        )
        self._type = np.asarray(chains.field("type").dictionary_encode().indices.fill_null(-1))

        self._has_vector = np.asarray(pc.equal(sketches["basis"].fill_null(""), name_basis(basis)))[self.article]
        self._context = np.zeros((len(chains), basis.shape[1]), np.float32)
        stored = chains.field("vector").filter(self._has_vector).flatten()
        self._context[self._has_vector] = unit(np.asarray(stored, np.float32).reshape(-1, basis.shape[1]))

        terms = Terms(chains.field("terms"), lexicon)
        in_trigger, is_around = terms.places == TRIGGER, terms.places >= NEAR
        parts = [in_trigger, ~in_trigger & ~is_around, is_around, terms.places == NEAR]
        parts += [*(terms.places == role for role in _ROLES), is_around & terms.is_name, is_around & terms.is_number]
        self._sparse = [terms.sparse(terms.rarities * part) for part in parts]
        self._named = terms.sparse(terms.rarities * (parts[1] & terms.is_name))
        self._dense = [terms.dense(view) for view in self._sparse[:6]]
        self._rarity = np.zeros(len(chains), np.float32)
        np.maximum.at(self._rarity, terms.rows[in_trigger], terms.rarities[in_trigger])

    def nearest(self, articles: Pairs, most: int = _CANDIDATES, least: float = _LEAST_LIKENESS) -> Pairs:
        """For each chain of an article, the most alike of the earlier chains in the articles that it is paired with."""
        trigger, arguments, around, *_ = self._dense
        # Products of small whole numbers are exact, whatever the number of threads.
        keys = np.rint(127 * unit(np.hstack([trigger, self._context, 0.6 * arguments, 0.6 * around])))
        bounds, found = bounds_of(self._counts), [np.zeros((2, 0), np.int64)]
        for article in np.unique(articles.ours):
            others = articles.theirs[articles.ours == article]
            ours, theirs = np.arange(*bounds[article : article + 2]), ranges(bounds[others], self._counts[others])
            if len(ours) and len(theirs):
                products, best = faiss.knn(keys[ours], keys[theirs], most, faiss.METRIC_INNER_PRODUCT)
                row, column = np.nonzero((products > least * 127**2) & (theirs[best] < ours[:, None]))
                found.append(np.stack([ours[row], theirs[best[row, column]]]))
        return Pairs(*np.hstack(found))

    def trust(self, pairs: Pairs) -> Floats:
        """A light verb, such as "said" or "used", is one event only with another whose sentence has the same words.

        The corpora cannot teach this, since they label few sentences of an article, and those on its main event.
        """
        overlap = np.minimum(pairs.overlap(self._sparse[2]) / _LIGHT_OVERLAP, 1)
        return np.where(pairs.ends(self._rarity)[0] < _LIGHT_RARITY, overlap**2, 1)

    def features(self, pairs: Pairs) -> Floats:
        trigger, arguments, around, *_ = self._sparse
        columns = [pairs.cosine(view) for view in (self._context, *self._dense)]
        columns += [pairs.overlap(view) for view in self._sparse]
        for view in trigger, arguments, self._named, *self._sparse[-2:]:
            columns += pairs.coverage(view, around)
        for view in self._sparse[4:]:
            columns += pairs.ends(np.diff(view.indptr) > 0)
        for values in self._type >= 0, np.log(self._mentions), np.log1p(self._start / 50) / 3, self._rarity:
            columns += pairs.ends(values)
        types, kinds = pairs.ends(self._type), self._dense[0][:, :_KIND_SIZE]
        columns += [(types[0] == types[1]) & (types[0] >= 0), pairs.ends(self._has_vector)[0]]
        columns += [np.equal(*pairs.ends(self.article)), *(kinds[pairs.ours] + kinds[pairs.theirs]).T]
        return np.stack(columns, axis=1, dtype=np.float32)
