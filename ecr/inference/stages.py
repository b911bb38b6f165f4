"""The three stages, each a plain function over a batch. Ray's actors and the Python API both call these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch

from ecr.document import ROLES, Document
from ecr.inference.extract import PAIR_TILE, Extraction, extract
from ecr.inference.results import Argument, Article, Mention
from ecr.models.antecedents import decode_chains
from ecr.models.network import Network
from ecr.models.tensors import beside, to_host
from ecr.ragged import Floats, Ints, tiles, under_budget

_CHARACTERS_PER_PIECE = 4
_PASSES_PER_BATCH = 8  # Enough windows at once that those of equal length find one another.


@dataclass(frozen=True)
class Encoding:
    extraction: Extraction
    core: Floats


def extract_batches(network: Network, documents: Iterable[Document]) -> Iterator[Extraction]:
    budget = network.encoder.token_budget * _CHARACTERS_PER_PIECE * _PASSES_PER_BATCH
    for batch in under_budget(documents, lambda document: len(document.text) + 1, budget):
        yield extract(network, batch)


@torch.inference_mode()
def encode_cores(network: Network, extraction: Extraction) -> Encoding:
    return Encoding(extraction, to_host(network.encode_cores(extraction.cores)))


def chain_mentions(network: Network, encoding: Encoding) -> list[Article]:
    pairs, thresholds = encoding.extraction.pairs, network.config.thresholds
    scores = score_pairs(network, encoding)
    scores += thresholds.cheap_weight * (pairs.cheap_scores - scores) - thresholds.link
    chains = decode_chains(pairs.later, pairs.earlier, scores, encoding.extraction.mentions.given_type)
    return _articles(encoding.extraction, chains)


def resolve(network: Network, documents: Iterable[Document]) -> Iterator[Article]:
    """All three stages in turn."""
    for extraction in extract_batches(network, documents):
        yield from chain_mentions(network, encode_cores(network, extraction))


@torch.inference_mode()
def score_pairs(network: Network, encoding: Encoding) -> Floats:
    pairs, anchor = encoding.extraction.pairs, network.encoder.pieces
    ends = np.searchsorted(pairs.members, np.stack([pairs.later, pairs.earlier]))
    scores = []
    for tile in tiles(len(pairs.later), PAIR_TILE):
        rows, local = np.unique(ends[:, tile], return_inverse=True)
        core, context = beside(anchor, encoding.core[rows]), beside(anchor, encoding.extraction.context[rows])
        scores.append(network.pair_scorer(core, context, *local.reshape(2, -1), beside(anchor, pairs.features[tile])))
    return to_host(torch.cat(scores))


def _articles(extraction: Extraction, chains: Ints) -> list[Article]:
    texts, found = extraction.texts, extraction.mentions
    owners = found.triggers.article.tolist()
    origins = found.text_starts[found.triggers.article][:, None]
    arguments: list[list[Argument]] = [[] for _ in owners]
    for mention, role, start, end in found.arguments.rows.tolist():
        origin = int(origins[mention, 0])
        start, end = start - origin, end - origin
        arguments[mention].append(Argument(ROLES[role], start, end, texts[owners[mention]][start:end]))

    mentions: list[list[Mention]] = [[] for _ in texts]
    numbers: list[dict[int, int]] = [{} for _ in texts]
    spans = (np.hstack([found.triggers.characters, found.sentences]) - origins).tolist()
    for row, (owner, chain, score) in enumerate(zip(owners, chains.tolist(), found.scores.tolist(), strict=True)):
        start, end, sentence_start, sentence_end = spans[row]
        mentions[owner].append(
            Mention(
                start=start,
                end=end,
                trigger=texts[owner][start:end],
                type=found.types[row],
                score=round(score, 3),
                core_sentence=found.core_sentences[row],
                arguments=tuple(arguments[row]),
                chain=numbers[owner].setdefault(chain, len(numbers[owner])),
                sentence_start=min(sentence_start, start),
                sentence_end=max(sentence_end, end),
            )
        )
    return [Article(text, tuple(rows)) for text, rows in zip(texts, mentions, strict=True)]
