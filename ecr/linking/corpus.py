"""A labelled corpus as a run would store it, from which the linker is trained and by which it is scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from zlib import crc32

import numpy as np
import pyarrow as pa

from ecr.archive.records import Record
from ecr.archive.tables import mentions_table
from ecr.document import Document
from ecr.inference.resolved import Resolved, joined_vectors
from ecr.linking.clustering import Events
from ecr.linking.collection import ARTICLES, Collection
from ecr.linking.link import link
from ecr.linking.linker import Linker
from ecr.linking.sketch import sketch_articles
from ecr.ragged import Floats, Ints


@dataclass(frozen=True)
class ResolvedCorpus:
    documents: Sequence[Document]
    mentions: pa.Table
    """As in a run's output."""
    vectors: Floats | None

    @classmethod
    def of(cls, documents: Sequence[Document], batches: Sequence[Resolved]) -> Self:
        """As in a run, the articles get ids that say nothing of their order or topic."""
        documents = [replace(d, id=f"{crc32(d.text.encode()):08x}.{number}") for number, d in enumerate(documents)]
        records = [Record(document, None, None, None, None, None, None, None) for document in documents]
        return cls(documents, mentions_table(records, batches), joined_vectors(batches))

    def sketches(self, basis: Floats | None) -> pa.Table:
        ids, texts = [document.id for document in self.documents], [document.text for document in self.documents]
        articles = pa.table({"article_id": ids, "title": pa.nulls(len(ids), pa.string()), "text": texts})
        return sketch_articles(articles, self.mentions, self.vectors, basis)

    def events(self, linker: Linker, basis: Floats | None) -> dict[str, int]:
        """Each chain's event, with all the articles as one pool."""
        sketches, dates = self.sketches(basis), [document.day for document in self.documents]
        columns = [sketches["article_id"], dates, sketches["chain_count"], [True] * len(dates), [None] * len(dates)]
        collection = Collection(pa.table(columns, schema=ARTICLES), sketches.to_batches())
        events = Events(count := int(collection.chain_bounds[-1]))
        link(collection, linker, events)
        ids = chain_ids(collection.ids.to_pylist(), np.diff(collection.chain_bounds))
        return dict(zip(ids, events.founders(np.arange(count)).tolist(), strict=True))


def chain_ids(articles: Sequence[str], counts: Ints) -> list[str]:
    return [f"{article}-c{number}" for article, count in zip(articles, counts, strict=True) for number in range(count)]
