"""Maximum-weight matching in a sparse bipartite graph, by shortest augmenting paths.

SciPy's sparse solver takes time quadratic in the number of nodes even when no two rows compete for a column.
Here each search touches only the edges that it reaches.
"""

import heapq
import math
import random

from scipy.sparse import csr_array


def best_matching_weight(weights: csr_array) -> float:
    """The largest sum of entries of which no two share a row or a column."""
    matching = _Matching(weights)
    rows = list(range(len(matching.edges)))
    random.Random(0).shuffle(rows)  # In text order, each search could retrace all the earlier ones.
    for row in rows:
        matching.add(row)
    return math.fsum(matching.edges[row][column] for row, column in matching.column_of.items())


class _Matching:
    """The Hungarian method: every added row holds a column that is best for it, by weight minus price."""

    def __init__(self, weights: csr_array) -> None:
        rows, columns = weights.shape
        # A private column of weight 0 lets each row stay unmatched.
        self.edges: list[dict[int, float]] = [{columns + row: 0.0} for row in range(rows)]
        entries = weights.tocoo()
        for row, column, weight in zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True):
            self.edges[row][column] = weight
        self.price = [0.0] * (columns + rows)
        self.column_of: dict[int, int] = {}
        self.row_of: dict[int, int] = {}

    def add(self, row: int) -> None:
        """Gives `row` a column, moving earlier rows along the path that loses least weight."""
        column, reached_from = self._search(row)
        while column >= 0:
            mover = reached_from[column]
            vacated = self.column_of.get(mover, -1)
            self.column_of[mover], self.row_of[column] = column, mover
            column = vacated

    def _search(self, row: int) -> tuple[int, dict[int, int]]:
        """Dijkstra's search for the nearest free column. Raises the prices of the columns that are nearer."""
        edges, price, row_of = self.edges, self.price, self.row_of
        queue: list[tuple[float, bool, int, int, int]] = []  # Ties go to free columns, then to the oldest entry.
        reached_from: dict[int, int] = {}
        distances: dict[int, float] = {}
        offset, bound = 0.0, math.inf
        while True:
            for column, weight in edges[row].items():
                distance = offset + price[column] - weight
                if distance < bound and column not in distances:
                    taken = column in row_of
                    heapq.heappush(queue, (distance, taken, len(distances), column, row))
                    if not taken:
                        bound = distance
            distance, taken, _, column, row = heapq.heappop(queue)
            while column in distances:
                distance, taken, _, column, row = heapq.heappop(queue)
            distances[column], reached_from[column] = distance, row
            if not taken:
                break
            row = row_of[column]
            offset = distance + edges[row][column] - price[column]
        for nearer, its_distance in distances.items():
            price[nearer] += distance - its_distance
        return column, reached_from
