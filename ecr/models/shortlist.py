"""A cheap first score, which settles most pairs before any core sentence is encoded."""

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


class CheapScorer(nn.Module):
    def __init__(self, size: int, width: int, lookback: int, dropout: float) -> None:
        super().__init__()
        self.lookback = lookback
        self.dropout = nn.Dropout(dropout)
        self.shared = nn.Linear(size, width)
        self.sides = nn.Linear(size, 2)
        self.distances = nn.Parameter(torch.full((DISTANCES,), -1.5))
        self.likeness = nn.Parameter(torch.tensor([0.5, 1.0, 0.5, 0.5]))

    def forward(self, context: Tensor, clues: Clues, article: Ints, given_type: Ints) -> Iterator[Tile]:
        """Mentions are in text order. Two whose given types differ cannot link; type 0 means that none is given."""
        context = self.dropout(context)
        shared, sides = self.shared(context).float(), self.sides(context).float()
        same_stem, *weights = self.likeness * _SCALE
        words = clues.words[:, [0, -2, -1]]
        queries = torch.cat([shared / shared.shape[1] ** 0.5, (words * torch.stack(weights)[:, None]).flatten(1)], 1)
        keys = torch.cat([shared, words.flatten(1)], 1)
        for first, stop in pairwise([*np.unique(article, return_index=True)[1].tolist(), len(article)]):
            for start in range(first, stop, _TILE):
                rows = slice(start, min(start + _TILE, stop))
                columns = slice(max(first, start - self.lookback), rows.stop)
                i, j = np.ogrid[rows, columns]
                scores = (queries[rows] @ keys[columns].T).float() + sides[rows, :1] + sides[columns, 1]
                scores = scores + _SCALE * self.distances[beside(scores, clues.distance(i, j))]
                scores = scores + same_stem * beside(scores, clues.stem[i] == clues.stem[j])
                clash = (given_type[i] != given_type[j]) & (given_type[i] > 0) & (given_type[j] > 0)
                barred = (j >= i) | (j < i - self.lookback) | clash
                yield Tile(i.ravel(), j.ravel(), scores.masked_fill(beside(scores, barred), -torch.inf))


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
