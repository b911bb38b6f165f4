"""Rows of unequal length, kept flat so that nothing is padded."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Item = TypeVar("Item")


def bounds_of(lengths: ArrayLike) -> Ints:
    """Where each row starts, and at last where the final one stops."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` of each row, joined."""
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def row_of(bounds: Ints, positions: Ints) -> Ints:
    return np.searchsorted(bounds, positions, side="right") - 1


def under_budget(items: Iterable[Item], cost: Callable[[Item], int], budget: int) -> Iterator[list[Item]]:
    """Consecutive groups that cost at most `budget`. An item that costs more goes alone."""
    group: list[Item] = []
    spent = 0
    for item in items:
        price = cost(item)
        if group and spent + price > budget:
            yield group
            group, spent = [], 0
        group.append(item)
        spent += price
    if group:
        yield group


def tiles(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows. There is always one, so that results can be joined."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))
