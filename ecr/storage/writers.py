"""Changes a claimed folder so that each file appears whole and durable, or not at all."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from ecr.storage import lease
from ecr.storage.paths import AnyPath
from ecr.storage.s3 import S3Path
from ecr.storage.s3_requests import REQUESTS_AT_ONCE


class LocalWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, name: str, data: bytes, drafts: str) -> None:
        """`drafts` is the subfolder in which a kill may leave half a file."""
        target = self._folder / name
        draft = self._folder / drafts / f"draft-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
        with explaining_full_disk(self._folder):
            for folder in (draft.parent, target.parent):
                if not folder.exists():
                    folder.mkdir(parents=True, exist_ok=True)
                    _sync(folder.parent)
            try:
                draft.write_bytes(data)
                _sync(draft)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
            _sync(target.parent)

    def write_all(self, files: Mapping[str, bytes], drafts: str) -> None:
        for name, data in files.items():
            self.write(name, data, drafts)

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def remove_folder(self, name: str) -> None:
        shutil.rmtree(self._folder / name)


class S3Writer:
    def __init__(self, folder: S3Path) -> None:
        self._folder, self._lease = folder, lease.held.get(folder)

    def write(self, name: str, data: bytes, drafts: str) -> None:
        self.write_all({name: data}, drafts)

    def write_all(self, files: Mapping[str, bytes], drafts: str) -> None:
        """Replaces only what was there while the lease was ours, so no pause can undo a successor's work."""
        targets = [self._folder / name for name in files]
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            etags = list(threads.map(_etag_of, targets))
            self._renew()
            if not all(threads.map(S3Path.swap, targets, etags, map(bytes, files.values()))):
                raise lease.taken_over(self._folder)

    def remove(self, name: str) -> None:
        self._renew()
        (self._folder / name).unlink(missing_ok=True)

    def remove_folder(self, name: str) -> None:
        for path in list((self._folder / name).iterdir()):
            self.remove(f"{name}/{path.name}")

    def _renew(self) -> None:
        if self._lease:
            self._lease.renew()


def writer_for(folder: AnyPath) -> LocalWriter | S3Writer:
    return S3Writer(folder) if isinstance(folder, S3Path) else LocalWriter(folder)


@contextmanager
def explaining_full_disk(folder: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        for number, problem in ((errno.ENOSPC, "the disk is full"), (errno.EDQUOT, "the disk quota is used up")):
            if error.errno == number or os.strerror(number) in str(error):  # Arrow may give the words alone.
                advice = "make room, and run the same command again to resume"
                raise OSError(number, f"{problem}; {advice}", str(folder)) from None
        raise


def _etag_of(target: S3Path) -> str | None:
    try:
        return target.stat().etag
    except FileNotFoundError:
        return None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
