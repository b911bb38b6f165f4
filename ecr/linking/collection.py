"""The articles that are being linked, in an order that their content alone decides."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecr.linking.blocks import Block
from ecr.ragged import Ints, bounds_of, row_of

ARTICLES = pa.schema(
    [
        ("article_id", pa.string()),
        ("date", pa.date32()),
        ("chain_count", pa.int32()),
        ("is_new", pa.bool_()),
        ("copy_of", pa.string()),
    ]
)


class Collection:
    """Articles are numbered with those that are already linked first, then by date. Their chains are numbered alike.

    Only a few numbers for each article are held. The sketches may be mapped from a file.
    """

    def __init__(self, articles: pa.Table, sketches: Sequence[pa.RecordBatch]) -> None:
        """`articles` has the columns of `ARTICLES`, and a row for each sketch."""
        self._sketches, self._bounds = sketches, bounds_of(list(map(len, sketches)))
        articles = articles.append_column("is_copy", articles["copy_of"].is_valid())
        keys = [(name, "ascending") for name in ("is_new", "is_copy", "date", "article_id")]
        self._rows = np.asarray(pc.sort_indices(articles, keys), np.int64)
        articles = articles.take(self._rows)
        self.ids, self.is_new = articles["article_id"], np.asarray(articles["is_new"])
        self.days = np.asarray(articles["date"].cast(pa.int32()).cast(pa.float32()))
        self.chain_bounds = bounds_of(np.asarray(articles["chain_count"]))
        stories = pc.coalesce(articles["copy_of"], self.ids).combine_chunks().dictionary_encode().indices
        self.originals: Ints = np.unique(stories, return_index=True)[1][stories]
        """For each article, the first that has the same text."""

    def __len__(self) -> int:
        return len(self._rows)

    def sketches(self, articles: Ints) -> pa.Table:
        batches = row_of(self._bounds, self._rows[articles])
        places = zip(batches.tolist(), (self._rows[articles] - self._bounds[batches]).tolist(), strict=True)
        return pa.table(pa.concat_batches([self._sketches[batch].slice(row, 1) for batch, row in places]))

    def block(self, articles: Ints, own: Ints) -> Block:
        rows = np.flatnonzero(np.isin(articles, own))
        return Block(self.sketches(articles), self.days[articles], self.chain_bounds[articles], rows)
