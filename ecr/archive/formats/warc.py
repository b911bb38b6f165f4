"""WARC. Each HTTP response is a record, whose article is extracted later. Requests and crawl notes are not records."""

import io
from collections.abc import Iterator
from typing import Any

from ecr.archive.fields import Fields
from ecr.archive.formats.rows import Damage, Row, skip
from ecr.archive.pages import LARGEST_PAGE, Page, too_large
from ecr.errors import BadRecord

_LARGEST_HEADER = 1 << 20
_HEADERS = {"id": "WARC-Record-ID", "date": "WARC-Date", "url": "WARC-Target-URI"}


def read_warc(file: io.BufferedIOBase, encoding: str, fields: Fields) -> Iterator[Row]:
    responses = ((header, block) for header, block in _records(file) if _is_response(header))
    for number, (header, block) in enumerate(responses, 1):
        row = {field: header.get_header(name) for field, name in _HEADERS.items()}
        row["url"] = row["url"].strip("<>")
        row["outlet"] = row["url"].split("/")[2].removeprefix("www.")
        try:
            row["text"] = _page(header, block)
        except BadRecord as error:
            yield number, BadRecord(f"{error}: {row['url'][:300]}")
        else:
            yield number, {fields.name_of(field): value for field, value in row.items()}


def _records(file: io.BufferedIOBase) -> Iterator[tuple[Any, bytes | None]]:
    """A header and its block, or None for a large one. warcio's own iterator hides a cut, and has no limits."""
    from warcio.limitreader import LimitReader  # An extra.
    from warcio.statusandheaders import StatusAndHeadersParser

    while True:
        lines = LimitReader(file, _LARGEST_HEADER)
        first = next(filter(bytes.strip, iter(lines.readline, b"")), b"")
        if not first and lines.limit:
            return
        if not first.startswith(b"WARC/"):
            raise Damage("a record does not start with WARC/; the Content-Length before it may be wrong")
        header = StatusAndHeadersParser([], verify=False).parse(lines, first)
        length = header.get_header("Content-Length", "")
        if not (length.isdecimal() and len(length) < 20):
            raise Damage("a record is cut short, or has no Content-Length")
        if int(length) > LARGEST_PAGE:
            skip(file, int(length))
            yield header, None
        elif len(block := file.read(int(length))) < int(length):
            raise Damage("it ends inside a record")
        else:
            yield header, block


def _is_response(header: Any) -> bool:
    is_web = header.get_header("WARC-Target-URI", "").lstrip("<").lower().startswith(("http://", "https://"))
    return is_web and header.get_header("WARC-Type", "").lower() in ("response", "resource")


def _page(header: Any, block: bytes | None) -> Page:
    from warcio.bufferedreaders import ChunkedDataReader
    from warcio.statusandheaders import StatusAndHeadersParser

    if block is None:
        raise too_large()
    if block.startswith(b"HTTP/"):
        body = io.BytesIO(block)
        header = StatusAndHeadersParser([], verify=False).parse(body)
        if not header.get_statuscode().startswith("2"):
            raise BadRecord(f"the response has HTTP status {header.get_statuscode()[:3]}")
        is_chunked = "chunked" in header.get_header("Transfer-Encoding", "").lower()
        block = (ChunkedDataReader(body) if is_chunked else body).read()
    kind = header.get_header("Content-Type") or "text/html"
    if "html" not in kind.lower():
        raise BadRecord(f"the response is {kind[:50]!a}, not a web page")
    return Page(block, kind)
