"""The first stage: one encoder pass gives triggers, types, arguments and the pairs that are worth scoring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ecr.document import Document
from ecr.inference.assemble import Mentions, sentences_around
from ecr.inference.triggers import Reading, find_triggers
from ecr.inference.type_matcher import TypeMatcher
from ecr.models.arguments import Arguments, choose_spans, decode_arguments
from ecr.models.clues import Clues
from ecr.models.core import CoreSentences, core_sentences, core_texts
from ecr.models.labels import given_arguments
from ecr.models.network import Network
from ecr.models.shortlist import best_candidates
from ecr.models.tensors import take, to_host
from ecr.ragged import Floats, Ints, tiles

_PIECES_PER_MENTION, _PIECES_PER_PAIR = 32, 8  # What each costs in memory, in pieces of an encoder pass.


@dataclass(frozen=True)
class Pairs:
    """A row for each shortlisted pair."""

    later: Ints
    earlier: Ints
    cheap_scores: Floats
    features: Floats

    @cached_property
    def members(self) -> Ints:
        """The mentions that are in some pair."""
        return np.union1d(self.later, self.earlier)


@dataclass(frozen=True)
class Extraction:
    """Holds no tensor, so it can pass between processes. Only the pairs' members have core sentences."""

    texts: list[str]
    mentions: Mentions
    pairs: Pairs
    context: Floats
    cores: CoreSentences


@torch.inference_mode()
def extract(network: Network, documents: Sequence[Document], matcher: TypeMatcher | None = None) -> Extraction:
    reading = find_triggers(network, documents)
    pieces, triggers, context = reading.pieces, reading.triggers, reading.context
    arguments = _find_arguments(network, reading)
    given_types = [(label and label.type) or None for label in reading.labels]
    learned = network.predict_types(context)
    types = _given_first(given_types, matcher(reading, learned) if matcher else learned)
    mentions = Mentions(
        text_starts=pieces.text_starts,
        triggers=triggers,
        sentences=sentences_around(pieces, triggers),
        scores=reading.scores,
        types=[name or None for name in types],
        barring_types=network.barring_types(given_types, _given_first(given_types, learned)),
        core_sentences=core_texts(pieces, triggers, arguments),
        arguments=arguments,
    )
    pairs = _shortlist(network, context, Clues.gather(network.encoder.pieces, pieces, triggers, arguments), mentions)
    cores = core_sentences(pieces, triggers, arguments, pairs.members)
    texts = [document.text for document in documents]
    return Extraction(texts, mentions, pairs, to_host(context), cores)


def pair_tiles(network: Network, count: int) -> Iterator[slice]:
    return tiles(count, network.encoder.token_budget // _PIECES_PER_PAIR)


def _given_first(given: Sequence[str | None], predicted: Sequence[str]) -> list[str]:
    return [theirs or ours for theirs, ours in zip(given, predicted, strict=True)]


def _find_arguments(network: Network, reading: Reading) -> Arguments:
    pieces, triggers, labels, context = reading.pieces, reading.triggers, reading.labels, reading.context
    wanted = np.flatnonzero([label is None or label.arguments is None for label in labels])
    keys, chosen = network.arguments.keys(reading.words), []
    for tile in tiles(len(wanted), network.encoder.token_budget // _PIECES_PER_MENTION):
        rows = wanted[tile]
        logits = network.arguments(keys, take(context, rows), triggers[rows], pieces)
        chosen.append(choose_spans(logits, triggers[rows], pieces, network.config.thresholds.argument))
    found = decode_arguments(torch.cat(chosen, dim=1), triggers[wanted], pieces)
    found = Arguments(wanted[found.mention], found.role, found.characters)
    return Arguments.from_rows(np.concatenate([given_arguments(pieces, labels, triggers).rows, found.rows]))


def _shortlist(network: Network, context: Tensor, clues: Clues, mentions: Mentions) -> Pairs:
    grid = network.cheap_scorer(context, clues, mentions.triggers.article, mentions.barring_types)
    later, earlier, scores = best_candidates(grid, network.config.most_candidates, network.config.thresholds.shortlist)
    features = [clues.features(later[tile], earlier[tile]) for tile in pair_tiles(network, len(later))]
    return Pairs(later, earlier, scores, to_host(torch.cat(features)))
