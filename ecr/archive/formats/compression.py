"""Compression around a whole file."""

import gzip
import io
import sys
from collections.abc import Callable
from typing import Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["DECOMPRESSORS", "zstd"]

DECOMPRESSORS: dict[str, Callable[[Any], io.BufferedIOBase]] = {
    ".gz": lambda file: gzip.GzipFile(fileobj=file),
    ".zst": zstd.ZstdFile,
    ".zstd": zstd.ZstdFile,
}
