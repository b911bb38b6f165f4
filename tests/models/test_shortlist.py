import numpy as np
import pytest
import torch

from ecr.models import shortlist
from ecr.models.clues import Clues


@pytest.mark.parametrize("mixes_articles", [False, True])
def test_tiles_give_the_whole_grid_within_the_lookback(monkeypatch, mixes_articles):
    torch.manual_seed(0)
    article, types = np.repeat([0, 2], [9, 14]), np.tile([0, 1, 2], 8)[:23]
    clues = Clues(torch.arange(23) % 4, torch.arange(23) // 2, torch.randn(23, 8, 6))
    scorer, context = shortlist.CheapScorer(6, 5, lookback=7, dropout=0), torch.randn(23, 6)

    def pairs():
        later, earlier, scores = shortlist.best_candidates(scorer(context, clues, article, types), 100, -np.inf)
        return dict(zip(zip(later, earlier, strict=True), scores, strict=True))

    whole = pairs()
    monkeypatch.setattr(shortlist, "_TILE", 4)
    monkeypatch.setattr(scorer, "_mixes_articles", lambda _: mixes_articles)
    tiled = pairs()
    allowed = [(i, j) for i in range(23) for j in range(i) if i - j <= 7 and article[i] == article[j]]
    assert set(whole) == set(tiled) == {(i, j) for i, j in allowed if {types[i], types[j]} != {1, 2}}
    np.testing.assert_allclose([tiled[pair] for pair in whole], list(whole.values()), atol=1e-4)
