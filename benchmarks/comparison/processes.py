"""Runs work in processes of its own, and watches their memory."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context
from typing import TypeVar

import psutil

Result = TypeVar("Result")

_WATCH_SECONDS = 0.5  # Looking more often would take time from what is measured.


def in_own_process(work: Callable[[], Result]) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work).result()


def with_peak_memory(work: Callable[[], Result]) -> tuple[Result, int]:
    """The most bytes that this process's descendants held together, less mapped files and shared memory."""
    with ThreadPoolExecutor(1) as thread:
        running, peak = thread.submit(work), 0
        while not wait([running], _WATCH_SECONDS).done:
            peak = max(peak, sum(map(_own_memory, psutil.Process().children(recursive=True))))
        return running.result(), peak


def _own_memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        memory = process.memory_info()
        return memory.rss - memory.shared
    return 0
