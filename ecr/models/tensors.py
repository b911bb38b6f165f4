"""Moves arrays to a device and back, and gathers tensor rows by indices that are planned on the host."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ecr.ragged import Floats, Ints, bounds_of, ranges

Item = TypeVar("Item")
Result = TypeVar("Result")


def beside(tensor: Tensor, array: np.ndarray) -> Tensor:
    """The array, on the tensor's device. From pinned memory, the copy to a GPU does not wait for it."""
    copy = torch.tensor(array)
    return copy.pin_memory().to(tensor.device, non_blocking=True) if tensor.is_cuda else copy


def to_host(tensor: Tensor) -> Floats:
    """The only place where the host waits for a device. Whole numbers below 2**24 arrive unchanged."""
    on_its_way = tensor.detach().float().to("cpu", non_blocking=True)  # Into pinned memory.
    if tensor.is_cuda:
        torch.cuda.current_stream(tensor.device).synchronize()
    return on_its_way.numpy()


def in_halves_if_need_be(work: Callable[[list[Item]], Result], items: list[Item]) -> list[Result]:
    """One result for all the items or, where a GPU runs out of memory, those of smaller and smaller runs of them."""
    if len(items) < 2:
        return [work(items)]
    with suppress(torch.OutOfMemoryError):  # The retry comes after, once the failed attempt's tensors are freed.
        return [work(items)]
    half = len(items) // 2
    return in_halves_if_need_be(work, items[:half]) + in_halves_if_need_be(work, items[half:])


def take(vectors: Tensor, rows: Ints) -> Tensor:
    return vectors.index_select(0, beside(vectors, rows))


def mean_of_spans(vectors: Tensor, spans: Ints, longest: int, ids: Ints | None = None) -> Tensor:
    """The mean of each span's first `longest` rows. With `ids`, spans index those, and they index the rows."""
    lengths = np.minimum(spans[:, 1] - spans[:, 0], longest)
    rows = ranges(spans[:, 0], lengths)
    rows = rows if ids is None else ids[rows]
    return functional.embedding_bag(beside(vectors, rows), vectors, beside(vectors, bounds_of(lengths)[:-1])).float()
