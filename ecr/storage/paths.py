"""Paths that may be local or on S3."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from ecr.errors import UserError
from ecr.ordered import on_threads
from ecr.storage.s3 import S3Path
from ecr.storage.s3_requests import REQUESTS_AT_ONCE

AnyPath: TypeAlias = Path | S3Path


def locate(name: str) -> AnyPath:
    """The path of a local name or an s3:// URL."""
    if not (url := re.fullmatch(r"(\w[\w+.-]*)://([^/]*)/?(.*)", name, re.DOTALL)):
        return Path(name).expanduser()
    scheme, bucket, key = url.groups()
    if scheme.lower() != "s3" or not re.fullmatch(r"[\w.-]+", bucket):
        raise UserError(f"{name} is neither a local path nor of the form s3://BUCKET/KEY")
    return S3Path(bucket, key.rstrip("/"))


def fetched_ahead(paths: Sequence[AnyPath]) -> Iterable[AnyPath]:
    """The same paths. Small objects on S3 are fetched several at a time, since each request mostly waits."""
    if all(isinstance(path, Path) for path in paths):
        return paths
    return on_threads(lambda path: path if isinstance(path, Path) else path.fetched(), paths, REQUESTS_AT_ONCE)


def version_of(path: AnyPath) -> str:
    """Changes when the file's content may have. An object that came from a listing costs no request."""
    if isinstance(path, S3Path):
        return path.stat().etag.strip('"')
    stat = path.stat()
    return f"{stat.st_size}-{stat.st_mtime_ns}"


def read_if_there(path: AnyPath) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def names_in(folder: AnyPath) -> set[str]:
    """A missing folder is an empty one, as on S3."""
    try:
        return {path.name for path in folder.iterdir()}
    except FileNotFoundError:
        return set()
