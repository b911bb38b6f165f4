"""Resolves a small job's shards in one plain process, which is done before Ray's workers could have started."""

import multiprocessing
import os
import signal
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from unittest.mock import patch

from ecr.archive.output import Results
from ecr.cluster import MALLOC_ENVIRONMENT, usable_cpus
from ecr.errors import UserError
from ecr.pipeline.actors import Assignment
from ecr.pipeline.plan import Devices
from ecr.pipeline.quarantine import surviving_lack_of_memory
from ecr.pipeline.shards import Shard
from ecr.pipeline.work import unwrap, wrap


def results_of_lone_worker(
    assignment: Assignment, shards: Iterable[Shard], patience: float
) -> Generator[Results, None, None]:
    """Ends early if the worker dies, stalls or runs out of memory. The pools can then find the article to blame."""
    ours, theirs = multiprocessing.Pipe()
    threads = Devices(usable_cpus(), gpus=0, nodes=1).threads_each(1)
    worker = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, threads))
    with theirs, patch.dict(os.environ, MALLOC_ENVIRONMENT):
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # The worker inherits this. The driver ends it.
        try:
            worker.start()
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
    try:
        with ours, suppress(EOFError, ConnectionError):
            ours.send(assignment)
            for shard in shards:
                ours.send(wrap(shard))
                if not ours.poll(patience):
                    return
                yield unwrap(ours.recv())
    finally:
        worker.kill()
        worker.join()


def _serve(driver: Connection, threads: int) -> None:
    with suppress(EOFError, ConnectionError), surviving_lack_of_memory():
        assignment: Assignment = driver.recv()
        block = driver.recv()
        try:
            engine = assignment.load_engine(None, threads)
            while True:
                work = replace(assignment.start(block), engine=str(engine), began=time.time())
                batches = engine.batches(record.document for record in work.records)
                driver.send(assignment.finish(replace(work, state=list(batches))))
                block = driver.recv()
        except UserError as error:
            driver.send(wrap(error))
