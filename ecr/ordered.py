"""Keeps a bounded amount of work under way, in threads or in tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Handle = TypeVar("Handle")
Result = TypeVar("Result")


def in_order(
    start: Callable[[Item], Handle], finish: Callable[[Handle], Result], items: Iterable[Item], window: int
) -> Iterator[Result]:
    """Each item's result, with at most `window` of them started and not finished."""
    running: deque[Handle] = deque()
    for item in items:
        running.append(start(item))
        if len(running) >= window:
            yield finish(running.popleft())
    while running:
        yield finish(running.popleft())


def on_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, but a few items ahead of its reader."""
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(lambda item: pool.submit(function, item), Future[Result].result, items, threads + 1)
