"""Links a collection's new articles: finds their neighbours, scores their chains block by block, and joins events."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from ecr.linking.blocks import Block, match_copies, score_block
from ecr.linking.clustering import Events
from ecr.linking.collection import Collection
from ecr.linking.disk import scratch_array
from ecr.linking.lexicon import Lexicon
from ecr.linking.linker import Linker
from ecr.linking.shelves import Shelf, fill_shelves, gather_neighbours, search_shelf
from ecr.linking.stories import KEYS, SIGNATURE_SIZE, Stories
from ecr.ragged import Floats, Ints, tiles

BLOCK_SIZE, _MOST_CONTEXT = 128, 384
_SIGNING_TILE = 4096
_STORY_LIKENESS = 0.25


class Spread(Protocol):
    def __call__(
        self, stage: str, work: Callable[[Any], pa.RecordBatch], load: Callable[[Ints], Any], tasks: Iterable[Ints]
    ) -> Iterator[pa.RecordBatch]:
        """`work(load(task))` of each task, in order. A task is some articles."""


def in_process(
    stage: str, work: Callable[[Any], pa.RecordBatch], load: Callable[[Ints], Any], tasks: Iterable[Ints]
) -> Iterator[pa.RecordBatch]:
    return map(work, map(load, tasks))


def link(collection: Collection, linker: Linker, events: Events, spread: Spread = in_process) -> None:
    """`events` holds what is linked already, and gets the rest."""
    is_original = collection.originals == np.arange(len(collection))
    neighbours, likeness = _find_neighbours(collection, np.flatnonzero(is_original), linker.lexicon, spread)
    order = _story_by_story(collection, neighbours, likeness)
    places = np.argsort(order)

    def with_neighbours(own: Ints) -> Block:
        nearest = neighbours[own].ravel()[np.argsort(-likeness[own].ravel(), kind="stable")]
        nearest = nearest[: np.count_nonzero(likeness[own])]
        nearest = nearest[np.sort(np.unique(nearest, return_index=True)[1])]
        articles = np.concatenate([own, nearest[~np.isin(nearest, own)][:_MOST_CONTEXT]])
        return collection.block(order[np.sort(places[articles])], own)

    def with_originals(copies: Ints) -> tuple[Block, Ints]:
        articles = np.union1d(copies, collection.originals[copies])
        return collection.block(articles, copies), np.searchsorted(articles, collection.originals[copies])

    blocks = _blocks(order[(collection.is_new & is_original)[order]], BLOCK_SIZE)
    for links in spread("chains", partial(score_block, linker), with_neighbours, blocks):
        ours, theirs, chances = map(np.asarray, links.columns)
        events.merge(ours, theirs, chances, linker.threshold)
    blocks = _blocks(np.flatnonzero(collection.is_new & ~is_original), BLOCK_SIZE)
    for links in spread("copies", partial(match_copies, linker), with_originals, blocks):
        events.attach(np.asarray(links["ours"]), np.asarray(links["theirs"]))


def _find_neighbours(collection: Collection, originals: Ints, lexicon: Lexicon, spread: Spread) -> tuple[Ints, Floats]:
    signatures = scratch_array(len(collection), (np.int8, SIGNATURE_SIZE))
    keys = np.empty((len(collection), KEYS), np.int64)
    for articles in _blocks(originals, _SIGNING_TILE):
        stories = Stories(collection.sketches(articles), collection.days[articles], lexicon)
        signatures[articles], keys[articles] = stories.signatures(), stories.keys()

    def shelf(articles: Ints) -> Shelf:
        return Shelf(articles, signatures[articles], collection.days[articles], collection.is_new[articles])

    by_date = originals[np.argsort(collection.days[originals], kind="stable")]
    shelves = fill_shelves(by_date, keys, collection.is_new)
    return gather_neighbours(spread("neighbours", search_shelf, shelf, shelves), len(collection))


def _story_by_story(collection: Collection, neighbours: Ints, likeness: Floats) -> Ints:
    """An order in which each new article comes soon after the earlier one that it is most like."""
    articles = np.arange(len(collection))
    follows = (neighbours < articles[:, None]) & (likeness > _STORY_LIKENESS)
    opener = np.where(follows.any(1), neighbours[articles, follows.argmax(1)], articles)
    while (opener != opener[opener]).any():
        opener = opener[opener]
    return np.lexsort((opener, collection.is_new))


def _blocks(articles: Ints, size: int) -> list[Ints]:
    return [articles[tile] for tile in tiles(len(articles), size)] if len(articles) else []
