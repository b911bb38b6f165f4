"""MUC, B3, CEAF-e and BLANC, as the CoNLL reference scorer (Pradhan et al. 2014) defines them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import astuple
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ecr.metrics.matching import best_matching_weight
from ecr.metrics.scores import Score, Scores

# Mention to chain id. `Mapping` is invariant in its key, so `Hashable` there would turn away a `dict[str, int]`.
Chains = Mapping[Any, Hashable]
_Mention = TypeVar("_Mention")
_Chain = TypeVar("_Chain", bound=Hashable)

# Counts add up over documents. Rows: MUC, B3, CEAF-e, BLANC's links and non-links. Columns: see `Score.from_counts`.
Counts = NDArray[np.float64]
_COUNTS_SHAPE = (5, 4)


def score_chains(documents: Iterable[tuple[Chains, Chains]]) -> Scores:
    """Pools the `(key, response)` pairs of all documents. No chain spans two documents."""
    return score_counts(count_chains(documents))


def count_chains(documents: Iterable[tuple[Chains, Chains]]) -> Counts:
    """A table of counts for each `(key, response)` pair."""
    return np.array([_count(key, response) for key, response in documents], np.float64).reshape(-1, *_COUNTS_SHAPE)


def score_counts(counts: Counts) -> Scores:
    """Pools the tables of all documents."""
    totals = counts.sum(axis=0)
    muc, b3, ceafe, links, non_links = (Score.from_counts(*row) for row in totals)
    # BLANC averages over the kinds of pair that the key has.
    kinds = [astuple(score) for score, in_key in zip((links, non_links), totals[-2:, 1], strict=True) if in_key]
    blanc = Score(*np.mean(kinds, axis=0).tolist()) if kinds else Score(0.0, 0.0, 0.0)
    return Scores(muc, b3, ceafe, blanc)


def without_singletons(chains: Mapping[_Mention, _Chain]) -> dict[_Mention, _Chain]:
    """The mentions that share their chain with another."""
    sizes = Counter(chains.values())
    return {mention: chain for mention, chain in chains.items() if sizes[chain] > 1}


def _count(key: Chains, response: Chains) -> list[tuple[float, float, float, float]]:
    """One document's counts, from the number of mentions that each key chain shares with each response chain."""
    key_index, key_sizes = _number_chains(key)
    response_index, response_sizes = _number_chains(response)
    common = [mention for mention in key if mention in response]
    rows = np.array([key_index[key[mention]] for mention in common], np.int64)
    columns = np.array([response_index[response[mention]] for mention in common], np.int64)
    overlap = coo_array((np.ones_like(rows), (rows, columns)), shape=(len(key_sizes), len(response_sizes)))
    overlap.sum_duplicates()
    shared, key_size, response_size = overlap.data, key_sizes[overlap.row], response_sizes[overlap.col]

    muc = len(common) - len(shared)
    similarity = coo_array((2 * shared / (key_size + response_size), overlap.coords), shape=overlap.shape)
    ceafe = best_matching_weight(similarity)
    links, key_links, response_links = _pairs(shared), _pairs(key_sizes), _pairs(response_sizes)
    non_links = _pairs(len(common)) - _pairs(np.bincount(rows)) - _pairs(np.bincount(columns)) + links
    return [
        (muc, len(key) - len(key_sizes), muc, len(response) - len(response_sizes)),
        (np.sum(shared**2 / key_size), len(key), np.sum(shared**2 / response_size), len(response)),
        (ceafe, len(key_sizes), ceafe, len(response_sizes)),
        (links, key_links, links, response_links),
        (non_links, _pairs(len(key)) - key_links, non_links, _pairs(len(response)) - response_links),
    ]


def _number_chains(chains: Chains) -> tuple[dict[Hashable, int], NDArray[np.int64]]:
    """An index for each chain id, and the size of the chain at each index."""
    sizes = Counter(chains.values())
    return {chain: index for index, chain in enumerate(sizes)}, np.array(list(sizes.values()), np.int64)


def _pairs(sizes: int | NDArray[np.int64]) -> int:
    """How many pairs lie within groups of these sizes."""
    return int(np.sum(sizes * (sizes - 1) // 2))
