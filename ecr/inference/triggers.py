"""One encoder pass over a batch, and the triggers in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from ecr.document import Document, MentionLabel
from ecr.models.core import LONGEST_SLOT
from ecr.models.labels import given_mentions
from ecr.models.network import Network
from ecr.models.tensors import mean_of_spans, take
from ecr.models.triggers import decode_triggers
from ecr.ragged import Floats
from ecr.text.pieces import Pieces, Spans


@dataclass(frozen=True)
class Reading:
    pieces: Pieces
    words: Tensor
    """A vector for each word. The fields below have a row for each trigger, in text order."""
    triggers: Spans
    scores: Floats
    labels: list[MentionLabel | None]
    """Those of given triggers."""
    context: Tensor


def find_triggers(network: Network, documents: Sequence[Document]) -> Reading:
    """The given triggers, and predicted ones for the documents that give none."""
    pieces = network.tokenizer([document.text for document in documents])
    vectors = network.encoder(pieces.ids, pieces.window_bounds)
    words = take(vectors, pieces.word_bounds[:-1]).float()
    found, scores = decode_triggers(network.tagger(words), pieces, network.config.thresholds.trigger)
    wanted = np.array([document.mentions is None for document in documents])[pieces.locate(found).article]
    labels, given = given_mentions(pieces, documents)
    characters = np.concatenate([given.characters, found[wanted]])
    order = np.argsort(characters[:, 0], kind="stable")
    triggers = pieces.locate(characters[order])
    return Reading(
        pieces=pieces,
        words=words,
        triggers=triggers,
        scores=np.concatenate([np.ones(len(given), dtype=np.float32), scores[wanted]])[order],
        labels=[labels[i] if i < len(labels) else None for i in order.tolist()],
        context=mean_of_spans(vectors, triggers.pieces, LONGEST_SLOT),
    )
