"""Extracts the article from a web page."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass

from ecr.errors import BadRecord, EmptyText

LARGEST_PAGE = 8_000_000
_MOST_TAGS = 100_000
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_AS_BROWSERS_READ = dict.fromkeys(["iso-8859-1", "latin1", "us-ascii"], "cp1252")


@dataclass(frozen=True, slots=True)
class Page:
    """Stands in a row's text field until the record is read."""

    body: bytes
    """As it was sent, and so perhaps compressed."""
    content_type: str

    def __len__(self) -> int:
        return len(self.body)


def extract_article(page: Page) -> tuple[str, str | None]:
    """The text and the title. Raises BadRecord."""
    with warnings.catch_warnings(action="ignore"):  # It warns of a missing proxy library, which we never use.
        from trafilatura import extract, load_html  # An extra, and slow to import.
        from trafilatura.metadata import extract_title
        from trafilatura.utils import handle_compressed_file

    body = handle_compressed_file(page.body, LARGEST_PAGE)
    if b"\0" in body[:1000] and b"<" not in body[:10]:
        raise BadRecord(f"the page is not HTML, or cannot be decompressed within {LARGEST_PAGE:,} bytes")
    if body.count(b"<") > _MOST_TAGS:
        raise BadRecord(f"the page has more than {_MOST_TAGS:,} tags")
    tree = load_html(_decoded(body, page.content_type), LARGEST_PAGE)
    if tree is None or not (text := extract(tree, include_comments=False)):
        raise EmptyText("the page holds no article")
    return text, extract_title(tree)


def too_large() -> BadRecord:
    return BadRecord(f"the response is larger than {LARGEST_PAGE:,} bytes")


def _decoded(body: bytes, content_type: str) -> str | bytes:
    """By the charset that the response or the page declares. Failing that, the library guesses."""
    if charset := _CHARSET.search(f"{content_type} {body[:2048].decode('latin1')}"):
        with suppress(LookupError, UnicodeError):
            return body.decode(_AS_BROWSERS_READ.get(charset[1].lower(), charset[1]))
    return body
