"""Measures how throughput grows from one worker to two: `python benchmarks/scaling.py ROOT`.

It needs two idle cores, on Linux. Every worker has one thread, and as many words as the others. Plain processes without
Ray show what the machine itself allows. The rounds take turns, since a shared machine's pace drifts.
"""

import os
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import torch
import typer
from baselines.timing import time_prefix
from comparison.systems import time_ecr

import ecr
from ecr.cluster import MALLOC_ENVIRONMENT
from ecr.corpora.catalogue import read_corpus

_ARTICLES_A_CALL = 30


def job_rate(texts: Sequence[str], workers: int) -> float:
    with patch.dict(os.environ, RAY_OVERRIDE_RESOURCES=f'{{"CPU": {workers}}}'):
        return time_ecr([*texts] * workers, "--workers", str(workers)).speed.words_per_second


def confined_job_rate(texts: Sequence[str], workers: int) -> float:
    with _on_cores(workers):
        return job_rate(texts, workers)


def plain_rate(texts: Sequence[str], workers: int) -> float:
    with patch.dict(os.environ, MALLOC_ENVIRONMENT), ProcessPoolExecutor(workers, get_context("spawn")) as processes:
        return sum(processes.map(_rate_on_one_thread, [texts] * workers))


def _rate_on_one_thread(texts: Sequence[str]) -> float:
    os.environ["RAYON_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    model, articles = ecr.load(), [ecr.Article(text, ()) for text in texts]
    timed = time_prefix(lambda some: model.resolve([a.text for a in some]), articles, float("inf"), _ARTICLES_A_CALL)
    return timed.words_per_second


@contextmanager
def _on_cores(count: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def main(root: Path, articles: int = 400, rounds: int = 3) -> None:
    texts = [article.text for article in read_corpus("casie", root, "train")[:articles]]
    runs: dict[str, Callable[[], float]] = {
        "ecr run, two workers": partial(job_rate, texts, 2),
        "ecr run, one worker": partial(job_rate, texts, 1),
        "ecr run, one worker, with Ray on its core": partial(confined_job_rate, texts, 1),
        "two plain processes": partial(plain_rate, texts, 2),
        "one plain process": partial(plain_rate, texts, 1),
    }
    rates = defaultdict(list)
    with _on_cores(2):
        for _ in range(rounds):
            for name, run in runs.items():
                rates[name].append(run())
    for name, own in rates.items():
        line = f"{name:44}{statistics.median(own):8,.0f} words/s"
        if "two" in name:
            both = own
        else:
            shares = [two / (2 * one) for two, one in zip(both, own, strict=True)]
            line += (
                f"   two reach {statistics.median(shares):.0%} of twice that ({min(shares):.0%} to {max(shares):.0%})"
            )
        print(line)


if __name__ == "__main__":
    typer.run(main)
