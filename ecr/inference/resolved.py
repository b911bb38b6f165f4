"""A batch's results, as columns. Only the Python API makes an object of each mention."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ecr.document import Realis
from ecr.inference.results import Argument, Article, Mention
from ecr.ragged import Floats

ARGUMENT = pa.struct([("role", pa.string()), ("start", pa.int32()), ("end", pa.int32()), ("text", pa.string())])
MENTIONS = pa.schema(
    [
        ("article", pa.int64()),
        ("chain", pa.int64()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("trigger", pa.string()),
        ("type", pa.string()),
        ("score", pa.float64()),
        ("core_sentence", pa.string()),
        ("arguments", pa.list_(ARGUMENT)),
        ("sentence_start", pa.int32()),
        ("sentence_end", pa.int32()),
    ]
)


@dataclass(frozen=True)
class Resolved:
    texts: list[str]
    mentions: pa.RecordBatch
    """In text order, with the fields of `Mention`. `article` indexes the texts."""
    vectors: Floats | None = None
    """For each mention, in its article, if the model has any."""
    realis: list[Realis] | None = None
    """Of each mention, if the model predicts it."""

    def articles(self) -> list[Article]:
        lists = self.mentions["arguments"]
        arguments = list(map(Argument, *(column.to_pylist() for column in lists.values.flatten())))
        columns = self.mentions.drop_columns("arguments").to_pydict()
        columns["arguments"] = [tuple(arguments[first:stop]) for first, stop in pairwise(lists.offsets.to_pylist())]
        columns["realis"] = [None] * len(self.mentions) if self.realis is None else self.realis
        mentions = list(map(Mention, *(columns[field.name] for field in fields(Mention))))
        bounds = pairwise(np.searchsorted(columns["article"], np.arange(len(self.texts) + 1)))
        return [Article(text, tuple(mentions[slice(*rows)])) for text, rows in zip(self.texts, bounds, strict=True)]


def joined_vectors(batches: Sequence[Resolved]) -> Floats | None:
    vectors = [batch.vectors for batch in batches if batch.vectors is not None]
    return np.concatenate(vectors) if vectors else None
