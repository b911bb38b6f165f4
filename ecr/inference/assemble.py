"""Turns a batch's arrays into columns of results."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ecr.document import ROLES, Realis
from ecr.inference.resolved import ARGUMENT, MENTIONS, Resolved
from ecr.models.arguments import Arguments
from ecr.ragged import Floats, Ints, excerpts, first_of_run
from ecr.text.pieces import Pieces, Spans


@dataclass(frozen=True)
class Mentions:
    """A row for each mention of a batch, in text order. Offsets count from `Pieces.text_starts`."""

    text_starts: Ints
    triggers: Spans
    sentences: Ints
    scores: Floats
    types: list[str | None]
    barring_types: Ints
    core_sentences: list[str]
    arguments: Arguments
    realis: list[Realis] | None = None


def sentences_around(pieces: Pieces, triggers: Spans) -> Ints:
    """The character range of the sentences that each trigger touches."""
    last = pieces.locate(np.add.outer(triggers.characters[:, 1], [-1, 0])).sentence
    first, stop = pieces.sentence_bounds[triggers.sentence], pieces.sentence_bounds[last + 1]
    return np.stack([pieces.offsets[first, 0], pieces.offsets[stop - 1, 1]], axis=1)


def assemble(texts: list[str], found: Mentions, chains: Ints, vectors: Floats | None = None) -> Resolved:
    """`chains` holds the first mention of each mention's chain."""
    text = "\n".join(texts)
    article, origins = found.triggers.article, found.text_starts[found.triggers.article][:, None]

    order = np.argsort(found.arguments.mention, kind="stable")
    owner, spans = found.arguments.mention[order], found.arguments.characters[order]
    parts = pa.array(ROLES).take(found.arguments.role[order]), *(spans - origins[owner]).T, excerpts(text, spans)
    arguments = pa.record_batch(list(parts), pa.schema(ARGUMENT)).to_struct_array()
    chains_so_far = np.cumsum(chains == np.arange(len(chains)))
    (start, end), sentences = (found.triggers.characters - origins).T, found.sentences - origins
    columns = {
        "article": article,
        "chain": chains_so_far[chains] - chains_so_far[first_of_run(article)],
        "start": start,
        "end": end,
        "trigger": excerpts(text, found.triggers.characters),
        "type": found.types,
        "score": found.scores.astype(np.float64).round(3),
        "core_sentence": found.core_sentences,
        "arguments": pa.ListArray.from_arrays(np.searchsorted(owner, np.arange(len(chains) + 1)), arguments),
        "sentence_start": np.minimum(sentences[:, 0], start),
        "sentence_end": np.maximum(sentences[:, 1], end),
    }
    return Resolved(texts, pa.record_batch(columns, MENTIONS), vectors, found.realis)
