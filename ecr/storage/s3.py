"""The part of `pathlib.Path` that we need, for S3."""

import errno
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from ecr.storage.s3_requests import request

_BLOCK_BYTES = 4 << 20
_SMALL_BYTES = 1 << 20


class Stat(NamedTuple):
    st_size: int
    etag: str


@dataclass(frozen=True, slots=True)
class S3Path:
    """An object, or a prefix that stands for a folder."""

    bucket: str
    key: str
    listed: Stat | None = field(default=None, compare=False)
    """The version that a listing saw. If there is one, it is the only version that the path will read."""
    content: bytes | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}"

    def __truediv__(self, name: str) -> "S3Path":
        return S3Path(self.bucket, self._prefix + name)

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def parts(self) -> tuple[str, ...]:
        return (f"s3://{self.bucket}", *(self.key.split("/") if self.key else ()))

    @property
    def parent(self) -> "S3Path":
        return S3Path(self.bucket, self.key.rpartition("/")[0])

    def resolve(self) -> "S3Path":
        return self

    def stat(self) -> Stat:
        if self.listed:
            return self.listed
        answer = self._request("head_object", Key=self.key)
        return Stat(answer["ContentLength"], answer["ETag"])

    def open(self, mode: Literal["rb"]) -> IO[bytes]:
        if self.content is not None:
            return io.BufferedReader(io.BytesIO(self.content))
        return io.BufferedReader(_Reader(self), _BLOCK_BYTES)

    def fetched(self) -> "S3Path":
        """With its content, if a listing says that the object is small."""
        is_small = self.listed and self.listed.st_size <= _SMALL_BYTES
        return replace(self, content=_Reader(self).readall()) if is_small else self

    def read_bytes(self) -> bytes:
        return self.get()[0]

    def unlink(self, missing_ok: Literal[True]) -> None:
        self._request("delete_object", Key=self.key)

    def iterdir(self) -> Iterator["S3Path"]:
        for page in self._pages(Prefix=self._prefix, Delimiter="/"):
            yield from self._objects(page)
            yield from (S3Path(self.bucket, entry["Prefix"][:-1]) for entry in page.get("CommonPrefixes", ()))

    def walk(self, start: str = "") -> Iterator["S3Path"]:
        """The objects at any depth whose names inside the folder have this start, a thousand to a request."""
        for page in self._pages(Prefix=self._prefix + start):
            yield from self._objects(page)

    def get(self, **conditions: str) -> tuple[bytes, str]:
        """The content and its ETag."""
        answer = self._request("get_object", Key=self.key, **conditions)
        return answer["Body"], answer["ETag"]

    def swap(self, etag: str | None, data: bytes) -> bool:
        """Writes the object if it still has that ETag, or for None if there is none, and says whether it did."""
        try:
            condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
            self._request("put_object", Key=self.key, Body=data, **condition)
        except OSError as error:
            if error.errno not in (errno.ESTALE, errno.ENOENT):
                raise
            try:
                return self.read_bytes() == data  # A retry fails its condition if the first try got through.
            except FileNotFoundError:
                return False
        return True

    @property
    def _prefix(self) -> str:
        return self.key and f"{self.key}/"

    def _request(self, operation: str, **parameters: Any) -> dict[str, Any]:
        return request(operation, str(self), Bucket=self.bucket, **parameters)

    def _pages(self, **parameters: str) -> Iterator[dict[str, Any]]:
        while True:
            yield (page := self._request("list_objects_v2", **parameters))
            if not page["IsTruncated"]:
                return
            parameters["ContinuationToken"] = page["NextContinuationToken"]

    def _objects(self, page: dict[str, Any]) -> Iterator["S3Path"]:
        for entry in page.get("Contents", ()):
            if not entry["Key"].endswith("/"):  # Consoles make such objects to show an empty folder.
                yield S3Path(self.bucket, entry["Key"], Stat(entry["Size"], entry["ETag"]))


class _Reader(io.RawIOBase):
    """Each read is one request for a range, so no connection waits on a slow consumer."""

    def __init__(self, path: S3Path) -> None:
        self._path, self._position = path, 0
        self._size, self._etag = path.stat()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._take(self._size)

    def _take(self, count: int) -> bytes:
        end = min(self._position + count, self._size)
        if end <= self._position:
            return b""
        data, _ = self._path.get(Range=f"bytes={self._position}-{end - 1}", IfMatch=self._etag)
        self._position = end
        return data
