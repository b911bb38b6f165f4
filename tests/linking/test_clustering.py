from itertools import combinations, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from ecr.linking.clustering import SUPPORT, Events


def merged(count, *blocks):
    events = Events(count)
    for links in blocks:
        events.merge(*map(np.array, zip(*links, strict=True)), threshold=0.35)
    return events.founders(np.arange(count)).tolist()


def clique(chains):
    return [(ours, theirs, 0.9) for ours, theirs in combinations(chains, 2)]


@given(st.integers(2, 25), st.integers(0, 1000))
def test_with_every_pair_scored_it_is_plain_average_link(count, seed):
    chances = np.random.default_rng(seed).random(count * (count - 1) // 2) ** 2
    founders = merged(count, [(*pair, c) for pair, c in zip(combinations(range(count), 2), chances, strict=True)])
    reference = fcluster(linkage(1 - chances, "average"), 1 - 0.35, "distance").tolist()
    assert founders == [reference.index(cluster) for cluster in reference]


@given(st.integers(3, 40), st.booleans())
def test_one_wrong_link_cannot_fuse_two_large_events(size, comes_later):
    within, wrong = clique(range(size)) + clique(range(size, 2 * size)), [(0, size, 0.89)]
    assert (
        merged(2 * size, *([within, [(0, size, 1.0)]] if comes_later else [within + wrong]))
        == [0] * size + [size] * size
    )


def test_a_report_that_is_like_both_events_joins_only_one():
    between = [(40, chain, 0.95) for chain in range(10, 30)]
    founders = merged(41, clique(range(20)) + clique(range(20, 40)), between)
    assert founders[:40] == [0] * 20 + [20] * 20 and founders[40] in (0, 20)


def test_enough_links_do_merge_large_events():
    across = [(ours, theirs, 0.9) for ours, theirs in product(range(SUPPORT), range(20, 20 + SUPPORT))]
    assert merged(40, clique(range(20)) + clique(range(20, 40)), across) == [0] * 40


def test_restored_events_keep_their_weight():
    events = Events(20)
    events.restore(np.arange(20), np.repeat([3, 15], 10), np.zeros(20))
    events.merge(np.array([0]), np.array([19]), np.array([1.0]), 0.35)
    assert events.founders(np.arange(20)).tolist() == [3] * 10 + [15] * 10
