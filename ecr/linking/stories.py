"""What articles are about, and how alike two of them are."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecr.linking.lexicon import Lexicon, unit
from ecr.linking.terms import Pairs, Terms
from ecr.linking.words import factors, find_words
from ecr.ragged import Floats, Ints

SIGNATURE_SIZE, KEYS = 1024, 8

_ZONE_WEIGHTS = np.array([1.6, 1.5, 1.3, 1.1, 1, 0.9, 0.8, 0.7], np.float32)
_LEAD_ZONES = 3
_DAY_SCALES = (1, 4, 20, 150)
_CANDIDATES, _COMPANIONS, _COMPANION_WEIGHT = 40, 4, 1.5
_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday
january february march april june july august september october november december"""


class Stories:
    """Some articles. `days` counts from any origin, and is NaN where there is no date."""

    def __init__(self, sketches: pa.Table, days: Floats, lexicon: Lexicon) -> None:
        self._days, self._terms, self._lexicon = days, Terms(sketches["terms"], lexicon), lexicon
        counts = np.asarray(pc.list_flatten(sketches["counts"]), np.float32)
        # A word tells of an article's story if it is rare, repeated and early, and more so if it is a name.
        self._weights = self._terms.rarities * (1 + np.log(counts)) * _ZONE_WEIGHTS[self._terms.places]
        self._words = self._terms.sparse(self._weights * (1 + self._terms.is_name / 2))

    def signatures(self) -> NDArray[np.int8]:
        """Each article's words, hashed into vectors whose products are in proportion to their overlap."""
        words = self._words
        column, sign = (self._terms.stems.astype(np.uint32) * factors(2)[:, None] >> 16)[:, words.indices]
        cells = np.where(sign % 2, words.data, -words.data), column % SIGNATURE_SIZE, words.indptr
        return np.rint(127 * unit(csr_array(cells, (len(self._days), SIGNATURE_SIZE)).toarray())).astype(np.int8)

    def keys(self) -> Ints:
        """Each article's most telling stems, or -1 where it has too few."""
        words = self._words.tocoo()
        order = np.lexsort((-words.data, words.row))
        rank = np.arange(len(order)) - self._words.indptr[words.row]
        keys = np.full((len(self._days), KEYS), -1)
        keys[words.row[rank < KEYS], rank[rank < KEYS]] = self._terms.stems[words.col[order[rank < KEYS]]]
        return keys

    def candidates(self, rows: Ints) -> Pairs:
        """For each of those articles, the most alike of the ones before it."""
        ranking = np.tril(self._likeness * timeliness(self._days[:, None] - self._days), -1)[rows]
        theirs = np.argsort(-ranking, kind="stable")[:, :_CANDIDATES]
        row, column = np.nonzero(np.take_along_axis(ranking, theirs, 1))
        return Pairs(rows[row], theirs[row, column])

    def features(self, pairs: Pairs) -> Floats:
        terms, words = self._terms, self._words
        is_lead, is_plain = terms.places < _LEAD_ZONES, ~terms.is_name & ~terms.is_number
        is_calendar = np.isin(terms.stems, self._lexicon.look_up(find_words([_CALENDAR]).hashes)[0])[terms.columns]
        is_name = terms.is_name & ~is_calendar
        kinds = is_plain, is_plain & is_lead, is_name, is_name & is_lead, terms.is_number, is_calendar
        views = [terms.sparse(self._weights * kind) for kind in kinds]
        plain, lead, names, *_ = views
        columns = [pairs.overlap(view) for view in (words, *views)]
        columns += [pairs.cosine(terms.dense(view)) for view in (plain, lead)]
        for view in views:
            columns += [*pairs.coverage(view, words), *pairs.ends(np.log1p(np.diff(view.indptr)) / 4)]
        columns += [self._in_company(likeness, pairs) for likeness in (self._likeness, _all_cosines(names))]
        gaps = np.abs(self._days[pairs.ours] - self._days[pairs.theirs])
        # One day counts for no more than no date, since look-alike events often share a day.
        columns += [np.nan_to_num(gaps / (gaps + scale)) for scale in _DAY_SCALES]
        return np.stack(columns, axis=1, dtype=np.float32)

    @cached_property
    def _likeness(self) -> Floats:
        return _all_cosines(self._words)

    def _in_company(self, likeness: Floats, pairs: Pairs) -> Floats:
        """The cosine once each article is blended with its nearest, which know names that it leaves out."""
        others = self._likeness * (1 - np.eye(len(likeness)))
        nearest, blend = np.argsort(-others, kind="stable")[:, :_COMPANIONS], np.eye(len(likeness))
        np.put_along_axis(blend, nearest, _COMPANION_WEIGHT * np.take_along_axis(others, nearest, 1), 1)
        np.fill_diagonal(blend, 1)
        products = csr_array(blend) @ (csr_array(blend) @ likeness).T
        lengths = np.sqrt(products.diagonal()).clip(min=1e-9)
        return products[pairs.ours, pairs.theirs] / lengths[pairs.ours] / lengths[pairs.theirs]


def timeliness(gaps: Any) -> Floats:
    """A factor that favours articles of the same week. Undated ones lie in between."""
    return np.nan_to_num(1 - np.abs(gaps) / (np.abs(gaps) + 7) / 3, nan=0.85)


def _all_cosines(rows: csr_array) -> Floats:
    return (rows @ rows.T).toarray()
