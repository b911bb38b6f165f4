"""`ecr run` with a model that takes no time, on invented records. The drills of scale and of feeding share it."""

import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import psutil
import pyarrow as pa

from ecr.cli import main as command_line
from ecr.document import Document
from ecr.inference.resolved import MENTIONS, Resolved

_COMMON = ["the", "and", "of", "that", "with", "from", "said", "after"]
_COPY_EVERY = 10
_VECTOR_SIZE = 384


@dataclass(frozen=True)
class IdleEngine:
    mentions: int
    """For each article. They are stretches of its text, of the usual sizes, with two arguments."""

    def use_threads(self, threads: int) -> None:
        pass

    def extract(self, documents: Iterable[Document]) -> Iterator[Resolved]:
        texts = [document.text for document in documents]
        rng, rows = np.random.default_rng(len(texts)), []
        for article, text in enumerate(texts):
            for chain, start in enumerate(np.sort(rng.integers(len(text), size=self.mentions)).tolist()):
                spans = {"arg0": (start + 8, start + 24), "arg1": (start + 25, start + 45)}
                arguments = [(role, first, stop, text[first:stop]) for role, (first, stop) in spans.items()]
                texts_of_row = text[start : start + 7], None, start % 600 / 1000, text[start : start + 45], arguments
                rows.append(
                    (article, chain, start, start + 7, *texts_of_row, start // 150 * 150, start // 150 * 150 + 149)
                )
        vectors = rng.standard_normal((len(rows), _VECTOR_SIZE), np.float32)
        yield Resolved(texts, pa.record_batch(pa.array(rows, pa.struct(MENTIONS))), vectors)

    encode = score = staticmethod(iter)


def run_without_model(source: Path, output: Path, mentions: int = 0, *options: str) -> None:
    from ecr.pipeline import actors

    class Idle(actors.Assignment):
        def load_engine(self, device: str | None, threads: int) -> Any:
            return IdleEngine(mentions)

    sys.modules["ray"].cloudpickle.register_pickle_by_value(sys.modules[__name__])
    actors.Assignment = Idle  # type: ignore[misc]
    sys.exit(command_line(["run", str(source), "--output", str(output), *options]))


def write_archive(path: Path, records: int, sentences_each: int) -> None:
    """One file of stories in 24-word sentences. Each tenth is an earlier one, from anywhere, under a headline."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)] + _COMMON * 200
    halves = [" ".join(rng.choices(words, k=12)).capitalize() for _ in range(50_000)]

    def story(number: int) -> str:
        picks = random.Random(number).choices(halves, k=2 * sentences_each)
        return " ".join(f"{first} {second.lower()}." for first, second in zip(picks[::2], picks[1::2], strict=True))

    with path.open("wb") as file:
        for number in range(1, records + 1):
            earlier = rng.randrange(0, number, _COPY_EVERY) + 1
            text = story(number) if number % _COPY_EVERY else f"Wire Headline\n\n{story(earlier)}"
            file.write(orjson.dumps({"id": number, "date": "2020-01-01", "text": text}) + b"\n")


def processes_of(driver: int) -> Iterator[tuple[str, psutil.Process]]:
    """The driver, and Ray's workers under it, by name."""
    with suppress(psutil.Error):
        yield "driver", psutil.Process(driver)
        for child in psutil.Process(driver).children(recursive=True):
            with suppress(psutil.Error):
                if (name := child.name()).startswith("ray::"):
                    yield name, child


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])
