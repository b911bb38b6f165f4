"""Raw Wikinews articles, with no labels."""

import csv
from collections.abc import Iterator
from pathlib import Path

from ecr.document import Document

_DEV_EVERY = 4


def read_wikinews(root: Path, split: str) -> Iterator[Document]:
    """Every fourth row is dev, and the rest are train."""
    with (root / "wikinews" / "wikinews_2020.csv").open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file)):
            if split == ("dev" if number % _DEV_EVERY == 0 else "train"):
                yield Document(id=f"wikinews/{number}", text=row["text"])
