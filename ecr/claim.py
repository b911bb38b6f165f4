"""Keeps two jobs from writing to one folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ecr.errors import UserError


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Makes the folder and locks it. The lock ends with the process, so a dead job blocks nothing."""
    if folder.parts and folder.parts[0].endswith(":"):
        raise UserError("the output must be a local folder, not a URL")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; the output must be a folder")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise UserError(f"another job is writing to {folder}") from None
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # Succeeds only if the job wrote nothing.
        os.close(descriptor)
