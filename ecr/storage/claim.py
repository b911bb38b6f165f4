"""Keeps two jobs from writing to one folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from ecr.archive.layout import saved_manifest
from ecr.errors import UserError
from ecr.storage.lease import Lease
from ecr.storage.paths import AnyPath
from ecr.storage.s3 import S3Path
from ecr.storage.writers import explaining_full_disk


def claim(folder: AnyPath) -> AbstractContextManager[None]:
    """Holds the folder for this job. A dead job blocks nothing."""
    return _lease(folder) if isinstance(folder, S3Path) else _lock(folder)


@contextmanager
def _lease(folder: S3Path) -> Iterator[None]:
    saved_manifest(folder)  # Refuses a folder that is not ours, which must not even get a lease.
    lease = Lease(folder)
    if not lease.acquire():
        raise _busy(folder)
    with lease.kept():
        yield


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    """Makes the folder and locks it. The lock ends with the process."""
    if folder.parts and folder.parts[0].endswith(":"):
        raise UserError("the output must be a local folder, not a URL")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; the output must be a folder")
    is_new = not folder.exists()
    with explaining_full_disk(folder):
        folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise _busy(folder) from None
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # Succeeds only if the job wrote nothing.
        os.close(descriptor)


def _busy(folder: AnyPath) -> UserError:
    return UserError(f"another job is writing to {folder}")
