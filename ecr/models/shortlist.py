"""Chooses the pairs to score in full. A cheap first score settles most of them before any core sentence is encoded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from ecr.models.clues import DISTANCES, Clues
from ecr.models.tensors import beside, to_host
from ecr.ragged import Floats, Ints, first_of_run

_TILE = 512
_SCALE = 4.0  # Lets the few scalar weights move as fast as the layers.


@dataclass(frozen=True)
class Tile:
    """Scores of some mentions against earlier ones of their article. A pair that cannot link scores minus infinity."""

    later: Ints
    earlier: Ints
    scores: Tensor


class AllPairs(nn.Module):
    """Scores 0 for every pair that can link."""

    def __init__(self, lookback: int) -> None:
        super().__init__()
        self.lookback = lookback

    def forward(self, context: Tensor, clues: Clues, article: Ints, types: Ints) -> Iterator[Tile]:
        """Mentions are in text order. Two whose types differ cannot link; type 0 goes with any."""
        lowest = np.maximum(first_of_run(article), np.arange(len(article)) - self.lookback)
        floor, kind = beside(context, lowest), beside(context, types)
        breaks = [0] if self._mixes_articles(context) else np.unique(article, return_index=True)[1].tolist()
        for first, stop in pairwise([*breaks, len(article)]):
            for start in range(first, stop, _TILE):
                later = np.arange(start, min(start + _TILE, stop))
                earlier = np.arange(lowest[start], later[-1] + 1)
                i, j = beside(context, later[:, None]), beside(context, earlier)
                clash = (kind[i] != kind[j]) & (kind[i] > 0) & (kind[j] > 0)
                yield Tile(later, earlier, torch.where((j >= i) | (j < floor[i]) | clash, -torch.inf, 0.0))

    def _mixes_articles(self, context: Tensor) -> bool:
        """A GPU needs large tiles. On a CPU, an article's own tiles keep its sums independent of its neighbours."""
        return not (context.is_cpu or self.training)


class CheapScorer(AllPairs):
    def __init__(self, size: int, width: int, lookback: int, dropout: float) -> None:
        super().__init__(lookback)
        self.dropout = nn.Dropout(dropout)
        self.shared = nn.Linear(size, width)
        self.sides = nn.Linear(size, 2)
        self.distances = nn.Parameter(torch.full((DISTANCES,), -1.5))
        self.likeness = nn.Parameter(torch.tensor([0.5, 1.0, 0.5, 0.5]))

    def forward(self, context: Tensor, clues: Clues, article: Ints, types: Ints) -> Iterator[Tile]:
        context = self.dropout(context)
        shared, sides = self.shared(context).float(), self.sides(context).float()
        same_stem, *weights = self.likeness * _SCALE
        words = torch.cat([clues.words[:, :1], clues.words[:, -2:]], dim=1)
        queries = torch.cat([shared / shared.shape[1] ** 0.5, (words * torch.stack(weights)[:, None]).flatten(1)], 1)
        keys = torch.cat([shared, words.flatten(1)], 1)
        for tile in super().forward(context, clues, article, types):
            i, j = beside(context, tile.later[:, None]), beside(context, tile.earlier)
            rows, columns = (slice(side[0], side[-1] + 1) for side in (tile.later, tile.earlier))
            scores = (queries[rows] @ keys[columns].T).float() + sides[rows, :1] + sides[columns, 1]
            scores = scores + _SCALE * self.distances[clues.distance(i, j)]
            scores = scores + same_stem * (clues.stem[i] == clues.stem[j])
            yield Tile(tile.later, tile.earlier, scores + tile.scores)


def best_candidates(grid: Iterable[Tile], count: int, floor: float) -> tuple[Ints, Ints, Floats]:
    """Each mention's `count` best antecedents that score above `floor`, as pairs of later and earlier, with scores."""
    rows, tops = [], []
    for tile in grid:
        best, columns = tile.scores.detach().topk(min(count, len(tile.earlier)))
        rows.append(np.repeat(np.stack([tile.later, np.full_like(tile.later, tile.earlier[0])]), best.shape[1], axis=1))
        tops.append(torch.stack([best.flatten(), columns.flatten().float()]))
    if not rows:
        return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
    (later, origin), (scores, column) = np.concatenate(rows, axis=1), to_host(torch.cat(tops, dim=1))
    kept = scores > floor
    return later[kept], (origin + column.astype(np.int64))[kept], scores[kept]
