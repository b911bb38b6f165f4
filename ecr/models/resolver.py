"""The gate and the pair scorer of ECR-CS (Huan, Jiang, Zhang, Liu and Ding 2023)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.models.classifier import Classifier
from ecr.models.config import ResolverParts
from ecr.models.tensors import take
from ecr.ragged import Ints

_SMALLEST_NORM = 1e-8


class Gate(nn.Module):
    """Splits the context vector into what the core sentence already says and what it adds, and weighs the two."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weights = nn.Linear(2 * size, size)

    def forward(self, core: Tensor, context: Tensor) -> Tensor:
        norm = (core * core).sum(-1, keepdim=True).clamp(min=_SMALLEST_NORM)
        parallel = (context * core).sum(-1, keepdim=True) / norm * core
        weight = torch.sigmoid(self.weights(torch.cat([core, context], dim=-1)))
        return weight * (context - parallel) + (1 - weight) * parallel


class PairLayer(nn.Module):
    """`relu(W [x, y, x∘y] + b)`, factored: the `x` and `y` terms are computed for each mention, not each pair."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.sides = nn.Linear(size, 2 * width)
        self.product = nn.Linear(size, width)

    def forward(self, vectors: Tensor, later: Ints, earlier: Ints, shift: Tensor | None = None) -> Tensor:
        """`shift` has a row for each pair: the projection of whatever else is joined to the input."""
        as_later, as_earlier = self.sides(vectors).chunk(2, dim=1)
        product = self.product(take(vectors, later) * take(vectors, earlier))
        total = take(as_later, later) + take(as_earlier, earlier) + product
        return functional.relu(total if shift is None else total + shift)


class PairScorer(nn.Module):
    """`FFNN([pair(c_i, c_j), pair(g_i, g_j), features])`, or the same of other `parts`."""

    def __init__(self, size: int, width: int, features: int, dropout: float, parts: ResolverParts) -> None:
        super().__init__()
        self.views = parts.views
        self.dropout = nn.Dropout(dropout)
        self.gate = Gate(size) if "gated" in parts.views else None
        for view in parts.views:
            self.add_module(f"{view}_pair", PairLayer(size, width))
        self.features = nn.Linear(features + 2, width) if parts.features else None
        self.score = Classifier((len(parts.views) + parts.features) * width, width, 1, dropout)

    def forward(self, core: Tensor, context: Tensor, later: Ints, earlier: Ints, features: Tensor) -> Tensor:
        """`later` and `earlier` index the mentions' vectors, and `features` has a row for each pair."""
        views = {"core": core, "context": context} | ({"gated": self.gate(core, context)} if self.gate else {})
        parts = [self.get_submodule(f"{view}_pair")(self.dropout(views[view]), later, earlier) for view in self.views]
        if self.features:
            cosines = [functional.cosine_similarity(take(x, later), take(x, earlier))[:, None] for x in (core, context)]
            parts.append(self.features(torch.cat([features, *cosines], dim=1)).relu())
        scores: Tensor = self.score(torch.cat(parts, dim=1))
        return scores[:, 0]
