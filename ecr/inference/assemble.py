"""Turns a batch's arrays into columns of results."""

import numpy as np
import pyarrow as pa

from ecr.document import ROLES
from ecr.inference.extract import Extraction
from ecr.inference.resolved import ARGUMENT, MENTIONS, Resolved
from ecr.ragged import Ints, first_of_run


def assemble(extraction: Extraction, chains: Ints) -> Resolved:
    """`chains` holds the first mention of each mention's chain."""
    found, text = extraction.mentions, "\n".join(extraction.texts)
    article, origins = found.triggers.article, found.text_starts[found.triggers.article][:, None]

    def words_of(spans: Ints) -> list[str]:
        return [text[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]

    order = np.argsort(found.arguments.mention, kind="stable")
    owner, spans = found.arguments.mention[order], found.arguments.characters[order]
    parts = pa.array(ROLES).take(found.arguments.role[order]), *(spans - origins[owner]).T, words_of(spans)
    arguments = pa.record_batch(list(parts), pa.schema(ARGUMENT)).to_struct_array()
    chains_so_far = np.cumsum(chains == np.arange(len(chains)))
    (start, end), sentences = (found.triggers.characters - origins).T, found.sentences - origins
    columns = {
        "article": article,
        "chain": chains_so_far[chains] - chains_so_far[first_of_run(article)],
        "start": start,
        "end": end,
        "trigger": words_of(found.triggers.characters),
        "type": found.types,
        "score": found.scores.astype(np.float64).round(3),
        "core_sentence": found.core_sentences,
        "arguments": pa.ListArray.from_arrays(np.searchsorted(owner, np.arange(len(chains) + 1)), arguments),
        "sentence_start": np.minimum(sentences[:, 0], start),
        "sentence_end": np.maximum(sentences[:, 1], end),
    }
    return Resolved(extraction.texts, pa.record_batch(columns, MENTIONS), extraction.context)
