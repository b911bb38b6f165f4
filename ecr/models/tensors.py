"""Gathers tensor rows by indices that are planned on the host."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ecr.ragged import Floats, Ints, bounds_of, ranges


def beside(tensor: Tensor, array: np.ndarray) -> Tensor:
    """The array, on the tensor's device."""
    return torch.tensor(array, device=tensor.device)


def to_host(tensor: Tensor) -> Floats:
    return tensor.detach().float().cpu().numpy()


def take(vectors: Tensor, rows: Ints) -> Tensor:
    return vectors.index_select(0, beside(vectors, rows))


def mean_of_spans(vectors: Tensor, spans: Ints, longest: int, ids: Ints | None = None) -> Tensor:
    """The mean of each span's first `longest` rows. With `ids`, spans index those, and they index the rows."""
    lengths = np.minimum(spans[:, 1] - spans[:, 0], longest)
    rows = ranges(spans[:, 0], lengths)
    rows = rows if ids is None else ids[rows]
    return functional.embedding_bag(beside(vectors, rows), vectors, beside(vectors, bounds_of(lengths)[:-1])).float()
