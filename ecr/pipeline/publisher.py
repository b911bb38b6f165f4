"""Publishes results as they come. Threads write several batches at once, and the manifest takes them in order."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from ecr.archive.output import OutputFolder, Results, Written, parts_of
from ecr.storage.s3_requests import WRITES_AT_ONCE

_BATCH_SECONDS, _BATCH_BYTES = 15, 32 << 20


def publish(output: OutputFolder, most_records: float, results: Iterable[Results | None]) -> None:
    """`results` gives None now and then while there are none, so that nothing waits here for long."""
    writing: deque[Future[Written]] = deque()

    def record(at_least: int) -> None:
        written: list[Written] = []
        while writing and (len(written) < at_least or writing[0].done()):
            written.append(writing.popleft().result())
        if written:
            output.record(written)

    with ThreadPoolExecutor(WRITES_AT_ONCE) as threads:
        number = output.manifest.parts
        for batch in _batches(results, most_records):
            if batch:
                writing.append(threads.submit(output.write_parts, number, batch))
                number += len(parts_of(batch))
            record(at_least=len(writing) - WRITES_AT_ONCE)
        record(at_least=len(writing))


def _batches(results: Iterable[Results | None], most_records: float) -> Iterator[list[Results]]:
    """One for each item, and empty unless a batch is due."""
    waiting: list[Results] = []
    held: Counter[str] = Counter()
    since = time.monotonic()
    for result in results:
        if result:
            waiting.append(result)
            held.update(read=result.tally["read"], bytes=result.nbytes)
        is_late = time.monotonic() - since >= _BATCH_SECONDS
        if waiting and (is_late or held["bytes"] >= _BATCH_BYTES or held["read"] >= most_records):
            yield waiting
            waiting, held, since = [], Counter(), time.monotonic()
        else:
            yield []
    yield waiting
