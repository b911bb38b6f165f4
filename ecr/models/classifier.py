"""What the heads share: a small classifier, and its loss."""

from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from ecr.models.tensors import beside
from ecr.ragged import Ints

UNLABELLED = -100


class Classifier(nn.Module):
    """A feed-forward network with one hidden layer."""

    def __init__(self, size: int, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Linear(size, width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, classes)

    def forward(self, x: Tensor, dialect: Tensor | float = 0.0) -> Tensor:
        """In training, `dialect` takes up the conventions in which a corpus differs from ours."""
        logits: Tensor = self.output(self.dropout(functional.gelu(self.hidden(x) + dialect)))
        return logits.float()


def class_numbers(names: Iterable[str | None], classes: Sequence[str]) -> Ints:
    """A name that is none of the classes teaches nothing."""
    return np.array([classes.index(name) if name in classes else UNLABELLED for name in names], np.int64)


def label_loss(logits: Tensor, labels: Ints) -> Tensor:
    return functional.cross_entropy(logits, beside(logits, labels), ignore_index=UNLABELLED, reduction="sum")
