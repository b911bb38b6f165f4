"""Stock Ray Data on our weights: `read_json`, `map_batches` and `write_parquet`, as in Ray's batch inference guide.

Each actor holds the engine of `stock`, which says what it shares with `ecr`. Ray starts through `ecr.ray_session`, so
that it stays on loopback, and its workers get our allocator settings. The job checks no record, looks for no copies,
writes only the mentions, and cannot resume.
"""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import torch

import ecr
from baselines.stock import stock_engine, table_of
from baselines.timing import count_words
from ecr.document import Document
from ecr.models.folder import read_model

BATCH_SIZES = 1, 2, 4, 8, 16
"""In articles."""
_BLOCK_ROWS = 8  # Small enough that the actors end together, large enough that Ray's cost for each does not show.


class Resolver:
    def __init__(self, device: str, began: Path | None = None) -> None:
        """The first batch of any actor creates the file `began`."""
        os.environ["RAYON_NUM_THREADS"] = "1"
        torch.set_num_threads(1)
        self.engine, self.began = stock_engine(read_model("fast"), device), began
        list(self.engine.resolve([Document("", "Police arrested him on Monday. The arrest followed a fire.")]))

    def __call__(self, batch: pa.Table) -> pa.Table:
        if self.began:
            with suppress(FileExistsError):
                self.began.touch(exist_ok=False)
        documents = [Document(str(row["id"]), row["text"]) for row in batch.to_pylist()]
        return table_of(documents, self.engine.score(self.engine.encode(self.engine.extract(documents))))


def sweep(texts: Sequence[str], device: str = "cpu", sizes: Sequence[int] = BATCH_SIZES) -> dict[int, float]:
    """One actor's words a second at each batch size. It runs in this process, where all sizes can share a start-up."""
    resolver, seconds = Resolver(device), dict.fromkeys(sizes, 0.0)
    table = pa.table({"id": range(len(texts)), "text": texts})
    # The sizes take turns, so that a change in the machine's pace meets them alike.
    for start in range(len(texts)):
        for size in sizes:
            if start % size == 0:
                started = time.perf_counter()
                resolver(table.slice(start, size))
                seconds[size] += time.perf_counter() - started
    return {size: count_words(texts) / seconds[size] for size in sizes}


def run_stock_job(source: Path, output: Path, batch_size: int, device: str = "cpu") -> float:
    """The seconds from the model's first batch to the last file. There is an actor for each CPU, or for each GPU."""
    began, records = output.with_suffix(".began"), len(source.read_bytes().splitlines())
    with ecr.ray_session():
        import ray

        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        articles = ray.data.read_json(
            str(source), lines=True, override_num_blocks=max(records // max(batch_size, _BLOCK_ROWS), 1)
        )
        mentions = articles.map_batches(
            Resolver,
            fn_constructor_args=(device, began),
            batch_size=batch_size,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=int(ray.cluster_resources()["CPU" if device == "cpu" else "GPU"])),
            num_cpus=0,  # If the actors held every CPU, nothing could read or write.
            num_gpus=int(device != "cpu"),
        )
        mentions.write_parquet(str(output))
    return max(path.stat().st_mtime for path in output.iterdir()) - began.stat().st_mtime
