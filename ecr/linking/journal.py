"""Saves the results of linking's tasks as they come, so that a rerun does only the rest."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import Any

import pyarrow as pa

from ecr.archive.layout import LINKING
from ecr.ragged import Ints
from ecr.storage.paths import AnyPath, read_if_there
from ecr.storage.writers import writer_for

log = logging.getLogger(__name__)

Mapper = Callable[[Callable[[Any], pa.RecordBatch], Iterable[Any]], Iterator[pa.RecordBatch]]

_SAVE_SECONDS, _SAVE_BYTES = 5, 64 << 20


class Journal:
    """A `Spread`. `key` names all that the tasks depend on."""

    def __init__(self, folder: AnyPath, key: str, mapper: Mapper) -> None:
        self._folder, self._key, self._mapper = folder, key, mapper

    def __call__(
        self, stage: str, work: Callable[[Any], pa.RecordBatch], load: Callable[[Ints], Any], tasks: Iterable[Ints]
    ) -> Iterator[pa.RecordBatch]:
        names = (f"{LINKING}/{self._key}-{stage}-{number}.arrow" for number in count())
        tasks, done = list(tasks), 0
        while saved := read_if_there(self._folder / (name := next(names))):
            results = list(pa.ipc.open_stream(saved))
            done += len(results)
            yield from results
        results, since = [], time.monotonic()
        for result in self._mapper(work, map(load, islice(tasks, done, None))):
            results.append(result)
            if time.monotonic() - since >= _SAVE_SECONDS or sum(batch.nbytes for batch in results) >= _SAVE_BYTES:
                writer_for(self._folder).write(name, _arrow_bytes(results), LINKING)
                done, name, results, since = done + len(results), next(names), [], time.monotonic()
                log.info(f"Linking {stage}: {done:,} of {len(tasks):,} tasks")
            yield result
        if done and results:
            writer_for(self._folder).write(name, _arrow_bytes(results), LINKING)


def _arrow_bytes(batches: list[pa.RecordBatch]) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batches[0].schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
        for batch in batches:
            stream.write(batch)
    return sink.getvalue().to_pybytes()
