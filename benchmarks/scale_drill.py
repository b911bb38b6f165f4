"""Pushes invented records through reading, copy detection and writing: `python benchmarks/scale_drill.py`.

It is the whole of `ecr run`, except that the model finds nothing.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing import Process
from pathlib import Path
from typing import Annotated, Any

import orjson
import psutil
import typer

from ecr import Article
from ecr.cli import main as command_line
from ecr.document import Document

COMMON = ["the", "and", "of", "that", "with", "from", "said", "after"]
COPY_EVERY = 10


class IdleEngine:
    def __str__(self) -> str:
        return "no model"

    def use_threads(self, threads: int) -> None:
        pass

    def extract(self, documents: Iterable[Document]) -> Iterator[Article]:
        return (Article(document.text, ()) for document in documents)

    encode = score = staticmethod(iter)


def run_without_model(source: Path, output: Path) -> None:
    from ecr.pipeline import actors

    class Idle(actors.Assignment):
        def load_engine(self, device: str | None, threads: int) -> Any:
            return IdleEngine()

    actors.Assignment = Idle  # type: ignore[misc]
    sys.exit(command_line(["run", str(source), "--output", str(output)]))


def write_archive(path: Path, records: int) -> None:
    """One file of 96-word stories. Each tenth is an earlier one, from anywhere in the file, under a headline."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)] + COMMON * 200
    sentences = [" ".join(rng.choices(words, k=12)).capitalize() for _ in range(50_000)]

    def story(number: int) -> str:
        picks = random.Random(number).choices(sentences, k=8)
        return " ".join(f"{first} {second.lower()}." for first, second in zip(picks[::2], picks[1::2], strict=True))

    with path.open("wb") as file:
        for number in range(1, records + 1):
            earlier = rng.randrange(0, number, COPY_EVERY) + 1
            text = story(number) if number % COPY_EVERY else f"Wire Headline\n\n{story(earlier)}"
            file.write(orjson.dumps({"id": number, "date": "2020-01-01", "text": text}) + b"\n")


def watch(job: Process) -> Counter[str]:
    """The most memory of the driver, and of any one of Ray's workers, less what they share."""
    peaks: Counter[str] = Counter()
    while job.is_alive():
        with suppress(psutil.Error):
            driver = psutil.Process(job.pid)
            workers = [child for child in driver.children(recursive=True) if child.name().startswith("ray::")]
            for name, process in [("driver", driver), *(("worker", worker) for worker in workers)]:
                memory = process.memory_info()
                peaks[name] = max(peaks[name], (memory.rss - memory.shared) >> 20)
        job.join(0.25)
    return peaks


def main(sizes: Annotated[list[int] | None, typer.Argument()] = None) -> None:
    for records in sizes or [100_000, 1_000_000]:
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "archive.jsonl"), Path(folder, "out")
            write_archive(source, records)
            job, started = Process(target=run_without_model, args=(source, output)), time.monotonic()
            job.start()
            peaks, seconds = watch(job), time.monotonic() - started
            counts = orjson.loads((output / "manifest.json").read_bytes())["counts"]
        print(f"{records:,} records: {seconds:.0f} s, peak MB {dict(peaks)}, {counts}", flush=True)


if __name__ == "__main__":
    typer.run(main)
