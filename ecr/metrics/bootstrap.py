"""Percentile bootstrap intervals, from resampling whole documents."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecr.errors import UserError
from ecr.metrics.coreference import Counts, score_counts

RunCounts = Mapping[str, Sequence[Sequence[float]]]
"""One run's table of counts for each document, by name."""

_Sample = NDArray[np.int64]


class Difference(NamedTuple):
    mean: float
    low: float
    high: float


def conll_interval(
    counts: Counts, *, confidence: float = 0.95, resamples: int = 1000, seed: int = 0
) -> tuple[float, float]:
    return _interval(lambda sample: score_counts(counts[sample]).conll, len(counts), confidence, resamples, seed)


def paired_difference(
    system: Sequence[RunCounts],
    baseline: Sequence[RunCounts],
    metric: Literal["conll", "avg"] = "conll",
    *,
    confidence: float = 0.95,
    resamples: int = 1000,
    seed: int = 0,
) -> Difference:
    """The mean score of the system's runs less that of the baseline's. All runs share each sample of documents.

    The runs themselves are not resampled, so the interval leaves out the spread between training seeds.
    """
    if not (system and baseline and system[0]):
        raise UserError("a difference needs a run of each system, on documents that have chains")
    names = sorted(system[0])
    for run in (*system, *baseline):
        if unshared := run.keys() ^ names:
            raise UserError(f"the runs must have the same documents, but only some have {min(unshared)}")
    sides = [np.array([[run[name] for name in names] for run in runs], np.float64) for runs in (system, baseline)]

    def difference(sample: _Sample) -> float:
        ours, theirs = (fmean(getattr(score_counts(run[sample]), metric) for run in runs) for runs in sides)
        return ours - theirs

    low, high = _interval(difference, len(names), confidence, resamples, seed)
    return Difference(difference(np.arange(len(names))), low, high)


def _interval(
    statistic: Callable[[_Sample], float], documents: int, confidence: float, resamples: int, seed: int
) -> tuple[float, float]:
    generator = np.random.default_rng(seed)
    values = [statistic(generator.choice(documents, documents)) for _ in range(resamples)]
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)
