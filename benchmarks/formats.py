"""Writes texts in each input format, so that its reader can be timed."""

import csv
import gzip
import html
from collections.abc import Callable, Sequence
from pathlib import Path

import fastavro
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ecr.archive.formats.compression import zstd


def _rows(texts: Sequence[str]) -> list[dict[str, str]]:
    return [{"id": str(number), "date": "2020-01-31", "text": text} for number, text in enumerate(texts)]


def _lines(texts: Sequence[str]) -> bytes:
    return b"".join(orjson.dumps(row) + b"\n" for row in _rows(texts))


def _csv(path: Path, texts: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "date", "text"], *map(dict.values, _rows(texts))])


def _avro(path: Path, texts: Sequence[str]) -> None:
    fields = [{"name": name, "type": "string"} for name in ("id", "date", "text")]
    with path.open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "article", "fields": fields}, _rows(texts))


def _text_files(path: Path, texts: Sequence[str]) -> None:
    for number, text in enumerate(texts):
        path.with_stem(str(number)).write_text(text, encoding="utf-8")


def _warc(path: Path, texts: Sequence[str]) -> None:
    """Bare pages. Real ones hold far more markup, and are slower."""
    with path.open("wb") as file:
        for text in texts:
            body = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())
            page = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html><article>{body}</article></html>".encode()
            head = (
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://a.example/\r\nContent-Length: {len(page)}"
            )
            file.write(gzip.compress(head.encode() + b"\r\n\r\n" + page + b"\r\n\r\n"))


WRITERS: dict[str, Callable[[Path, Sequence[str]], object]] = {
    "jsonl": lambda path, texts: path.write_bytes(_lines(texts)),
    "jsonl.gz": lambda path, texts: path.write_bytes(gzip.compress(_lines(texts))),
    "jsonl.zst": lambda path, texts: path.write_bytes(zstd.compress(_lines(texts))),
    "json": lambda path, texts: path.write_bytes(orjson.dumps(_rows(texts), option=orjson.OPT_INDENT_2)),
    "csv": _csv,
    "parquet": lambda path, texts: pq.write_table(pa.Table.from_pylist(_rows(texts)), path),
    "avro": _avro,
    "txt": _text_files,
    "warc.gz": _warc,
}
