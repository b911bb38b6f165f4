"""A lock on an S3 folder: an object that its holder keeps rewriting, and that anyone may take once it lies still."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ecr.errors import UserError
from ecr.storage.s3 import S3Path

LEASE = ".ecr-lease"
RENEW_SECONDS = 2.0
WATCH_SECONDS = 8.0

held: dict[S3Path, "Lease"] = {}
"""This process's leases, by folder."""


class Lease:
    """It compares no clocks, since those of two machines may differ."""

    def __init__(self, folder: S3Path) -> None:
        self._folder, self._path = folder, folder / LEASE
        self._holder = uuid.uuid4().hex.encode()
        self._lock, self._ended = threading.Lock(), threading.Event()

    def acquire(self) -> bool:
        _, etag = self._read()
        deadline = time.monotonic() + WATCH_SECONDS
        while etag and time.monotonic() < deadline:
            time.sleep(RENEW_SECONDS / 4)
            before, (_, etag) = etag, self._read()
            if etag not in (before, None):
                return False
        return self._write(etag)

    @contextmanager
    def kept(self) -> Iterator[None]:
        renewer = threading.Thread(target=self._keep_renewing, daemon=True)
        renewer.start()
        held[self._folder] = self
        try:
            yield
        finally:
            held.pop(self._folder, None)
            self._ended.set()
            renewer.join()
            with suppress(OSError, UserError):  # One that is left behind costs the next job a few seconds.
                self.renew()
                self._path.unlink(missing_ok=True)

    def renew(self) -> None:
        """Stops a job that was paused for so long that another took its place."""
        with self._lock:
            content, etag = self._read()
            if not (content.startswith(self._holder) and self._write(etag)):
                raise taken_over(self._folder)

    def _keep_renewing(self) -> None:
        with suppress(UserError):  # The job finds out at its next write.
            while not self._ended.wait(RENEW_SECONDS):
                with suppress(OSError):
                    self.renew()

    def _read(self) -> tuple[bytes, str | None]:
        try:
            return self._path.get()
        except FileNotFoundError:
            return b"", None

    def _write(self, etag: str | None) -> bool:
        return self._path.swap(etag, self._holder + uuid.uuid4().hex.encode())  # New content makes a new ETag.


def taken_over(folder: S3Path) -> UserError:
    return UserError(f"another job has taken over {folder}, so this one stops")
