"""Times `ecr run` and each baseline on all cores, each in its own processes."""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import orjson
import torch
from baselines.stock_ray import BATCH_SIZES, run_stock_job, sweep
from baselines.timing import Speed, count_words, time_prefix
from torch import nn

from comparison.processes import in_own_process, with_peak_memory
from ecr import Article
from ecr.models.folder import ModelFiles, read_model

CORES = len(os.sched_getaffinity(0))


class Measured(NamedTuple):
    speed: Speed
    peak_bytes: int
    note: str = ""


def time_ecr(texts: Sequence[str], *options: str) -> Measured:
    """The whole job, at the rate after start-up that its summary gives."""
    with _archive(texts) as (source, output):
        command = [sys.executable, "-m", "ecr", "run", str(source), "--output", str(output), "--keep-duplicates"]
        job, peak = with_peak_memory(partial(subprocess.run, [*command, *options], capture_output=True, text=True))
    if job.returncode or not (line := re.search(r"^Took .* ([\d,]+) words/s.*", job.stdout, re.MULTILINE)):
        raise RuntimeError(f"ecr run gave no rate:\n{job.stdout}{job.stderr}")
    return Measured(Speed(float(line[1].replace(",", "")), len(texts)), peak, line[0])


def time_model(build: Callable[[ModelFiles], nn.Module], articles: Sequence[Article], seconds: float) -> Measured:
    return Measured(*with_peak_memory(partial(in_own_process, partial(_time_model, build, articles, seconds))))


def time_stock_ray(texts: Sequence[str], seconds: float) -> Measured:
    """The whole job after start-up, at the best batch size, on as many articles as should take `seconds`."""
    rates = in_own_process(partial(sweep, texts[: max(BATCH_SIZES)]))
    best = max(rates, key=rates.__getitem__)
    prefix = texts[: math.ceil(len(texts) * seconds * rates[best] * CORES / count_words(texts))]
    with _archive(prefix) as (source, output):
        spent, peak = with_peak_memory(partial(in_own_process, partial(run_stock_job, source, output, best)))
    swept = ", ".join(f"{size}: {rate:,.0f}" for size, rate in rates.items())
    note = f"Batches of {best}. One actor's words/s by batch size: {swept}."
    return Measured(Speed(count_words(prefix) / spent, len(prefix)), peak, note)


def _time_model(build: Callable[[ModelFiles], nn.Module], articles: Sequence[Article], seconds: float) -> Speed:
    torch.set_num_threads(CORES)
    torch.manual_seed(0)
    return time_prefix(build(read_model("fast")), articles, seconds)


@contextmanager
def _archive(texts: Sequence[str]) -> Iterator[tuple[Path, Path]]:
    """A JSON Lines file, and a place for the output."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "articles.jsonl")
        source.write_bytes(b"".join(orjson.dumps({"id": n, "text": text}) + b"\n" for n, text in enumerate(texts)))
        yield source, Path(folder, "out")
