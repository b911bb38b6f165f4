"""Finds how many GPUs the job can feed: `python benchmarks/feeding.py`.

Three threads see every article: the driver's main one, the actor that runs Ray Data, and the task that hands it shards.
Each can use one core, so the busiest one's CPU time for an article bounds the whole cluster's rate. The workers'
number grows with the GPUs, so they are simulated: each makes the files of one shard, with 80 mentions in each article
of 600 words, and then answers every shard with those at once.
"""

import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Process
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa
import typer
from simulation import cpu_seconds, processes_of, run_without_model, write_archive

from ecr.archive.layout import saved_manifest
from ecr.errors import UserError

_GPU_PACE = 2000  # Articles a second: the aim for an H100.
_WORKERS = {"ray::Flow": "Ray Data's executor", "ray::Read": "Feeding task"}
_READING, _WRITING, _CLOCK = "Driver, main thread", "Driver, other threads", "By the clock"
_STEADY = 0.7  # Towards the end, the driver has nothing left to read.


def run_with_instant_workers(source: Path, output: Path) -> None:
    from ecr.pipeline import job, shards
    from ecr.pipeline.work import Work, unwrap, wrap

    start, finish, made = shards.start_shard, shards.finish_shard, list[Any]()

    def start_shard(*arguments: Any) -> Work:
        rows = unwrap(arguments[-1]).rows
        return Work([], rows[0][1].number, len(rows), is_resolved=True) if made else start(*arguments)

    def finish_shard(*arguments: Any) -> pa.Table:
        if not made:
            made.append(unwrap(finish(*arguments)))
            return wrap(made[0])
        work = arguments[-1]
        return wrap(replace(made[0], first=work.number, tally=Counter(read=work.context, processed=work.context)))

    shards.start_shard, shards.finish_shard, job._CPU_SHARD = start_shard, finish_shard, job._GPU_SHARD  # type: ignore[assignment]
    run_without_model(source, output, 80, "--keep-duplicates")


def seconds_so_far(driver: int) -> dict[str, float]:
    found = dict(processes_of(driver))
    main_thread = next(t.user_time + t.system_time for t in psutil.Process(driver).threads() if t.id == driver)
    return {
        _READING: main_thread,
        _WRITING: cpu_seconds(psutil.Process(driver)) - main_thread,
        **{
            title: cpu_seconds(found[name])
            for start, title in _WORKERS.items()
            for name in found
            if name.startswith(start)
        },
        _CLOCK: time.perf_counter(),
    }


def watch(job: Process, output: Path) -> dict[int, dict[str, float]]:
    """The seconds that each had used at the moment when each count of records was published, while input was left."""
    samples: dict[int, dict[str, float]] = {}
    while job.pid and job.is_alive():
        with suppress(UserError, psutil.Error):
            if (read := (saved_manifest(output) or {}).get("counts", {}).get("read")) and read not in samples:
                samples[read] = seconds_so_far(job.pid)
        job.join(0.2)
    return {read: seconds for read, seconds in samples.items() if seconds.keys() >= set(_WORKERS.values())}


def main(articles: int = 60_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "archive.jsonl"), Path(folder, "out")
        write_archive(source, articles, sentences_each=25)
        job = Process(target=run_with_instant_workers, args=(source, output))
        job.start()
        samples = watch(job, output)
        written = sum(file.stat().st_size for file in output.glob("*/*.parquet"))
        print(f"An article is {source.stat().st_size // articles:,} bytes in and {written // articles:,} bytes out.")
    first, last = min(samples), max(read for read in samples if read <= _STEADY * articles)
    for title in samples[last]:
        each = (samples[last][title] - samples[first][title]) / (last - first)
        print(f"{title:22}{each * 1e6:7.1f} µs an article, enough for {1 / each / _GPU_PACE:5.1f} GPUs")


if __name__ == "__main__":
    typer.run(main)
