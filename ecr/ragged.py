"""Rows of unequal length, kept flat so that nothing is padded."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]
Item = TypeVar("Item")


def bounds_of(lengths: ArrayLike) -> Ints:
    """Where each row starts, and at last where the final one stops."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` of each row, joined."""
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def covered(count: int, spans: Ints) -> Bools:
    """Whether each of `count` places lies in some row of start and stop."""
    return np.isin(np.arange(count), ranges(spans[:, 0], spans[:, 1] - spans[:, 0]))


def row_of(bounds: Ints, positions: Ints) -> Ints:
    return np.searchsorted(bounds, positions, side="right") - 1


def excerpts(text: str, spans: Ints) -> list[str]:
    """The characters of each row of start and end."""
    return [text[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]


def first_of_run(values: Ints) -> Ints:
    """For each of some sorted values, the place of the first that equals it."""
    return np.searchsorted(values, values)


def ranks_within(groups: Ints) -> Ints:
    """For each row, how many earlier rows are of its group. Groups are numbered from 0."""
    counts = np.bincount(groups)
    order = np.argsort(groups.astype(np.min_scalar_type(len(counts))), kind="stable")  # Small types sort faster.
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.repeat(bounds_of(counts)[:-1], counts)
    return ranks


def under_budget(
    items: Iterable[Item], cost: Callable[[Item], int], budget: int | Callable[[], int]
) -> Iterator[list[Item]]:
    """Consecutive groups that cost at most `budget`, which may change between them. A dearer item goes alone."""
    group: list[Item] = []
    room = 0
    for item in items:
        price = cost(item)
        if group and price > room:
            yield group
            group = []
        if not group:
            room = budget() if callable(budget) else budget
        group.append(item)
        room -= price
    if group:
        yield group


def tiles(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows. There is always one, so that results can be joined."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))
