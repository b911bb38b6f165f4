"""Spreads the survey or linking over the cluster's CPUs, once it has shown itself long enough to repay that."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from ecr.cluster import ray_session
from ecr.errors import UserError
from ecr.ordered import in_order
from ecr.pipeline.plan import Devices

_ALONE_SECONDS = 4
_TASKS_PER_CPU, _MOST_TASKS = 2, 256

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def ray_on_demand(address: str | None) -> Iterator[Callable[[], object]]:
    """Yields a function that starts Ray, or joins it, on its first call. A wrong `address` is refused at once."""
    with ExitStack() as stack:
        connect = cache(lambda: stack.enter_context(ray_session(address, share_home=False)))
        if address:
            connect()
        yield connect


def spread_map(
    connect: Callable[[], object],
    patience: float,
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
) -> Iterator[Result]:
    """Results in order, with a bounded number of items under way. `connect` starts Ray, or joins it."""
    remaining, started = iter(items), time.monotonic()
    for item in remaining:
        yield function(item)
        if workers != 1 and time.monotonic() - started > _ALONE_SECONDS:
            connect()
            if (cpus := Devices.of_cluster().cpus) > 1:
                window = workers if workers and workers < cpus else min(_TASKS_PER_CPU * cpus, _MOST_TASKS)
                yield from _in_tasks(function, remaining, window, patience)
            started = time.monotonic()


def _in_tasks(
    function: Callable[[Item], Result], items: Iterable[Item], window: int, patience: float
) -> Iterator[Result]:
    import ray

    task: Any = ray.remote(_call)
    wait_for: Any = partial(ray.get, timeout=patience)
    try:
        yield from in_order(partial(task.remote, function), wait_for, items, window)
    except ray.exceptions.GetTimeoutError:
        free = ray.available_resources().get("CPU", 0)
        raise UserError(f"the job makes no progress, with {free:g} CPUs free; the same command resumes") from None
    except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError, ray.exceptions.NodeDiedError):
        raise UserError("workers keep dying; the same command resumes") from None


def _call(function: Callable[[Item], Result], item: Item) -> Result:
    return function(item)
