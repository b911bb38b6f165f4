"""Chooses the pairs to score in full. A cheap first score settles most of them before any core sentence is encoded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from ecr.models.clues import DISTANCES, Clues
from ecr.models.tensors import beside, to_host
from ecr.ragged import Floats, Ints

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
        for first, stop in pairwise([*np.unique(article, return_index=True)[1].tolist(), len(article)]):
            for start in range(first, stop, _TILE):
                end = min(start + _TILE, stop)
                i, j = np.ogrid[start:end, max(first, start - self.lookback) : end]
                clash = (types[i] != types[j]) & (types[i] > 0) & (types[j] > 0)
                barred = (j >= i) | (j < i - self.lookback) | clash
                yield Tile(i.ravel(), j.ravel(), torch.where(beside(context, barred), -torch.inf, 0.0))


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
        words = clues.words[:, [0, -2, -1]]
        queries = torch.cat([shared / shared.shape[1] ** 0.5, (words * torch.stack(weights)[:, None]).flatten(1)], 1)
        keys = torch.cat([shared, words.flatten(1)], 1)
        for tile in super().forward(context, clues, article, types):
            i, j = np.ix_(tile.later, tile.earlier)
            rows, columns = (slice(side[0], side[-1] + 1) for side in (tile.later, tile.earlier))
            scores = (queries[rows] @ keys[columns].T).float() + sides[rows, :1] + sides[columns, 1]
            scores = scores + _SCALE * self.distances[beside(scores, clues.distance(i, j))]
            scores = scores + same_stem * beside(scores, clues.stem[i] == clues.stem[j])
            yield Tile(tile.later, tile.earlier, scores + tile.scores)


def best_candidates(grid: Iterable[Tile], count: int, floor: float) -> tuple[Ints, Ints, Floats]:
    """Each mention's `count` best antecedents that score above `floor`, as pairs of later and earlier, with scores."""
    pairs = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))]
    for tile in grid:
        best, columns = tile.scores.detach().topk(min(count, len(tile.earlier)))
        scores = to_host(best)
        kept = scores > floor
        pairs.append((tile.later[kept.nonzero()[0]], tile.earlier[columns.cpu().numpy()[kept]], scores[kept]))
    later, earlier, scores = map(np.concatenate, zip(*pairs, strict=True))
    return later, earlier, scores
