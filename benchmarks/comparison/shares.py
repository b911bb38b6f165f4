"""Where one worker's time goes: by stage, and inside or outside tensor operations."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from baselines.stock import table_of
from baselines.timing import count_words
from torch.autograd.profiler import profile

from ecr.archive.tables import parquet_bytes
from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.models.folder import read_model

_BATCH, _BATCHES = 24, 4  # A batch is about one of the job's shards.


@dataclass(frozen=True)
class Shares:
    words_per_second: float
    stages: dict[str, float]
    outside: float
    """The share of the profiled passes that no operator covers. It holds the profiler's cost between operators."""
    outside_unprofiled: float
    """Their operators' time against the unprofiled passes. It errs low, and also carries any change of pace."""


def measure_shares(texts: Sequence[str]) -> Shares:
    """On one thread, in a process that has not tokenised yet. Each batch runs once profiled, and once not."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    engine, texts = Engine(read_model("fast"), "cpu"), texts[: _BATCH * _BATCHES]
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    _time_stages(engine, documents[: _BATCH // 2], defaultdict(float))
    stages: dict[str, float] = defaultdict(float)
    profiled, operators = 0.0, 0.0
    for number, start in enumerate(range(0, len(documents), _BATCH)):
        run = partial(_time_stages, engine, documents[start : start + _BATCH])
        # The second pass over a batch finds warmer caches, so the two take turns to go first.
        for is_profiled in (True, False) if number % 2 else (False, True):
            if is_profiled:
                whole, inside = time_operators(partial(run, defaultdict(float)))
                profiled, operators = profiled + whole, operators + inside
            else:
                run(stages)
    total = sum(stages.values())
    shares = {stage: seconds / total for stage, seconds in stages.items()}
    return Shares(count_words(texts) / total, shares, 1 - operators / profiled, 1 - operators / total)


def time_operators(work: Callable[[], object]) -> tuple[float, float]:
    """The seconds that `work` takes under torch's profiler, and those of them in which some operator runs."""
    with profile() as profiler:
        started = time.perf_counter()
        work()
        whole = time.perf_counter() - started
    assert profiler.kineto_results
    operators = [event for event in profiler.kineto_results.events() if "::" in event.name()]
    return whole, covered((event.start_ns(), event.end_ns()) for event in operators) / 1e9


def covered(intervals: Iterable[tuple[int, int]]) -> int:
    """The length of their union, so that an operator inside another counts once."""
    total = reached = 0
    for start, end in sorted(intervals):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total


def _time_stages(engine: Engine, documents: Sequence[Document], seconds: dict[str, float]) -> None:
    def tabulate(results: Iterable[Any]) -> list[bytes]:
        return [parquet_bytes(table_of(documents, results))]

    state: Any = documents
    for stage in engine.extract, engine.encode, engine.score, tabulate:
        started = time.perf_counter()
        state = list(stage(state))
        seconds[stage.__name__] += time.perf_counter() - started
