"""Pushes invented records through reading, copy detection and writing: `python benchmarks/scale_drill.py`.

It is the whole of `ecr run`, except that the model finds nothing.
"""

import tempfile
import time
from collections import Counter
from contextlib import suppress
from multiprocessing import Process
from pathlib import Path
from typing import Annotated

import orjson
import psutil
import typer
from simulation import cpu_seconds, processes_of, run_without_model, write_archive


def watch(job: Process) -> Counter[str]:
    """The most MB of the driver, and of any one of Ray's workers, less what they share; and the driver's CPU time."""
    peaks: Counter[str] = Counter()
    while job.pid and job.is_alive():
        for name, process in processes_of(job.pid):
            with suppress(psutil.Error):
                memory = process.memory_info()
                peaks |= Counter({"driver MB" if name == "driver" else "worker MB": (memory.rss - memory.shared) >> 20})
                peaks |= Counter({"driver CPU s": round(cpu_seconds(process)) * (name == "driver")})
        job.join(0.5)
    return peaks


def main(sizes: Annotated[list[int] | None, typer.Argument()] = None) -> None:
    for records in sizes or [100_000, 1_000_000]:
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "archive.jsonl"), Path(folder, "out")
            write_archive(source, records, sentences_each=4)
            job, started = Process(target=run_without_model, args=(source, output)), time.monotonic()
            job.start()
            peaks, seconds = watch(job), time.monotonic() - started
            counts = orjson.loads((output / "manifest.json").read_bytes())["counts"]
        print(f"{records:,} records: {seconds:.0f} s, {dict(peaks)}, {counts}", flush=True)


if __name__ == "__main__":
    typer.run(main)
