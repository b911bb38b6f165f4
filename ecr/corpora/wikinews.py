"""Raw Wikinews articles, with no labels."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from ecr.corpora.files import read_csv
from ecr.document import Document

_DEV_EVERY = 4


def read_wikinews(root: Path, split: str) -> Iterator[Document]:
    """Every fourth row is dev, and the rest are train."""
    for number, text in enumerate(read_csv(root / "wikinews" / "wikinews_2020.csv", itemgetter("text"))):
        if split == ("dev" if number % _DEV_EVERY == 0 else "train"):
            yield Document(f"wikinews/{number}", text)
