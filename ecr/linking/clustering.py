"""Joins chains into events, by average link over the few pairs that were scored."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ecr.linking.disk import scratch_array
from ecr.ragged import Floats, Ints

SUPPORT, _MARGIN = 16, 5
"""Each of up to `SUPPORT` chains of the smaller event is asked for as many links to the larger, and `_MARGIN` more."""


class Events:
    """Each chain's event, which goes by the number of one chain in it, its founder."""

    def __init__(self, chains: int) -> None:
        self._steps, self._joined = scratch_array(chains, np.int64), scratch_array(chains, np.int32)
        self.scores = scratch_array(chains, np.float32)
        """The chance of each chain's best link within its event."""

    def founders(self, chains: Ints) -> Ints:
        found = chains
        while (steps := self._steps[found]).any():
            found = found + steps
        self._steps[chains] = found - chains
        return found

    def restore(self, chains: Ints, founders: Ints, scores: Floats) -> None:
        self._steps[chains], self.scores[chains] = founders - chains, scores
        np.add.at(self._joined, founders, chains != founders)

    def merge(self, ours: Ints, theirs: Ints, chances: Floats, threshold: float) -> None:
        """Takes in scored pairs of chains. Of events that merge, the one with the lowest founder lives on."""
        events, ends = np.unique(self.founders(np.stack([ours, theirs])), return_inverse=True)
        sizes = self._joined[events] + 1
        roots = average_link(sizes, ends[0], ends[1], chances, threshold)
        self._steps[events] = events[roots] - events
        self._joined[events] = np.bincount(roots, sizes, len(events)) - 1
        inside = roots[ends[0]] == roots[ends[1]]
        for chains in ours, theirs:
            np.maximum.at(self.scores, chains[inside], chances[inside])

    def attach(self, copies: Ints, originals: Ints) -> None:
        """Adds chains that are still alone to the events of others."""
        self._steps[copies] = originals - copies
        self.scores[copies] = 1


def average_link(sizes: Ints, ours: Ints, theirs: Ints, chances: Floats, threshold: float) -> Ints:
    """For each event, the first of those that it merges with. The other arrays have a row for each scored pair.

    Two events merge if the mean chance of their pairs is over the threshold. If fewer pairs were scored than their
    sizes call for, the missing ones count as zero, so a stray link cannot fuse two large events.
    """
    count, likely = len(sizes), chances > threshold
    groups = connected_components(coo_array((chances[likely], (ours[likely], theirs[likely])), (count, count)))[1]
    within = groups[ours] == groups[theirs]  # No other pair can ever count.
    ours, theirs, totals, pairs = ours[within], theirs[within], chances[within], np.ones(within.sum())
    roots, sizes = np.arange(count), sizes.copy()
    while True:
        low, high = np.sort([roots[ours], roots[theirs]], axis=0)
        keys, which = np.unique((low * count + high)[low != high], return_inverse=True)
        totals, pairs = np.bincount(which, totals[low != high]), np.bincount(which, pairs[low != high])
        ours, theirs = np.divmod(keys, count)
        smaller, larger = np.sort([sizes[ours], sizes[theirs]], axis=0).clip(max=SUPPORT)
        means = totals / np.maximum(pairs, smaller * np.minimum(larger, smaller + _MARGIN))
        if not (means > threshold).any():
            return roots
        # In each round, the events that are each other's best choice merge.
        ranked = np.flatnonzero(means > threshold)
        ranked = ranked[np.argsort(-means[ranked], kind="stable")]
        ends, ranks, best = np.stack([ours[ranked], theirs[ranked]]), np.arange(len(ranked)), np.full(count, len(means))
        np.minimum.at(best, ends.ravel(), np.tile(ranks, 2))
        kept, absorbed = ends[:, (best[ends] == ranks).all(0)]
        sizes[kept] += sizes[absorbed]
        roots[absorbed] = kept
        roots = roots[roots]
