"""Whole articles whose triggers, types, arguments and chains were labelled by a language model.

A real article is stored as offsets, with the hash of the text that they index. See docs/training.md for the method.
"""

import gzip
import hashlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from ecr.corpora.ecbplus import read_ecbplus
from ecr.corpora.qasrl import read_qanom_articles
from ecr.corpora.wikinews import read_wikinews
from ecr.document import Document
from ecr.errors import UserError
from ecr.given import parse_mentions

_LABELS = Path(__file__).parent / "labels"


def read_model_labelled(root: Path, split: str) -> Iterator[Document]:
    """The openings of real articles. Dev is a quarter of Wikinews, and there is no test."""
    rows = {row["id"]: row for row in _read_rows("real", split)}
    for article in chain(read_wikinews(root, split), read_qanom_articles(root, split), read_ecbplus(root, split)):
        if row := rows.get(article.id):
            text = article.text[: row["length"]]
            if hashlib.sha256(text.encode()).hexdigest() != row["sha256"]:
                raise UserError(f"{article.id} under {root} is not the text that was labelled")
            yield _document(row, text)


def read_invented(root: Path, split: str) -> Iterator[Document]:
    """Articles that the same model wrote, so that rare types and look-alike events have examples. All are train."""
    return (_document(row, row["text"]) for row in _read_rows("invented", split))


def _read_rows(name: str, split: str) -> list[dict[str, Any]]:
    with gzip.open(_LABELS / f"{name}.jsonl.gz") as file:
        return [row for row in map(orjson.loads, file) if row["split"] == split]


def _document(row: dict[str, Any], text: str) -> Document:
    return Document(row["id"], text, parse_mentions(row["mentions"], text), judged=((0, len(text)),))
