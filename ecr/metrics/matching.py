"""Maximum-weight matching in a sparse bipartite graph: the Hungarian method, advancing all rows at once.

SciPy's own matchers don't scale to a corpus scored as one document. The weighted one takes quadratic time even when
no two rows compete, and the unweighted one stalls on skewed degrees. Its flows and shortest paths do scale.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra, maximum_flow

_Nodes = NDArray[np.int32]
_ROUNDING = 1e-12  # Slack below this counts as none.


def best_matching_weight(weights: coo_array) -> float:
    """The largest sum of entries, each from 0 to 1, of which no two share a row or a column."""
    if not weights.nnz:
        return 0.0
    # Join each node to its twin in a mirrored copy of the graph, at weight 0. A perfect matching then exists,
    # and the best one holds a best matching of each copy. Twins are numbered from `size`.
    size = sum(weights.shape)
    rows, columns, nodes = weights.row, weights.shape[0] + weights.col, np.arange(size)
    tails = np.concatenate([rows, columns, nodes], dtype=np.int32)
    heads = np.concatenate([columns, rows, nodes], dtype=np.int32) + size
    gains = np.concatenate([weights.data, weights.data, np.zeros(size)])
    return float(gains[_cheapest_perfect_matching(tails, heads, 1 - gains)].sum() / 2)


def _cheapest_perfect_matching(tails: _Nodes, heads: _Nodes, slack: NDArray[np.float64]) -> NDArray[np.bool_]:
    """A mask of the chosen edges. Each round takes the slack out of the shortest paths, then augments along them."""
    matched = np.zeros(len(tails), np.bool_)
    sources, sinks = np.unique(tails), np.unique(heads)  # The unmatched nodes of each side.
    size = len(sources) + len(sinks)
    while len(sources):
        starts, ends = np.where(matched, heads, tails), np.where(matched, tails, heads)
        distance = dijkstra(csr_array((slack, (starts, ends)), shape=(size, size)), indices=sources, min_only=True)
        distance = np.minimum(distance, distance[np.isfinite(distance)].max())
        slack = np.maximum(slack + distance[starts] - distance[ends], 0)
        tight = slack < _ROUNDING
        matched[tight] ^= _disjoint_paths(starts[tight], ends[tight], sources, sinks, size)
        sources, sinks = sources[~np.isin(sources, tails[matched])], sinks[~np.isin(sinks, heads[matched])]
        # Searching from each side in turn takes far fewer rounds.
        tails, heads, sources, sinks = heads, tails, sinks, sources
    return matched


def _disjoint_paths(starts: _Nodes, ends: _Nodes, sources: _Nodes, sinks: _Nodes, size: int) -> NDArray[np.bool_]:
    """A mask of the edges on as many separate paths as lead from sources to sinks."""
    inlet, outlet = size, size + 1
    rows = np.concatenate([starts, np.full_like(sources, inlet), sinks])
    columns = np.concatenate([ends, sources, np.full_like(sinks, outlet)])
    network = csr_array((np.ones_like(rows), (rows, columns)), shape=(size + 2, size + 2))
    return np.asarray(maximum_flow(network, inlet, outlet).flow[starts, ends] > 0)
