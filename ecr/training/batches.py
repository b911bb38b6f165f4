"""The order of training, which depends on the seed and not on the number of workers."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ecr.document import Document
from ecr.ragged import under_budget
from ecr.training.config import BaseTraining


class Example(NamedTuple):
    document: Document
    source: int
    """The place of its corpus in the config."""


def plan_batches(config: BaseTraining, corpora: Sequence[Sequence[Document]]) -> list[list[Example]]:
    """Every step's batch. A corpus that is only sampled shows all its documents before it repeats one."""
    rng = random.Random(config.seed)
    streams = [_endless(documents, rng) for documents in corpora]
    batches: list[list[Example]] = []
    for _ in range(config.epochs):
        epoch = [
            Example(document, number)
            for number, source in enumerate(config.train)
            for document in islice(streams[number], math.ceil(source.share * len(corpora[number])))
        ]
        rng.shuffle(epoch)
        if config.batch_articles:
            batches += under_budget(epoch, lambda _: 1, config.batch_articles)
        else:
            batches += under_budget(epoch, _size, config.batch_characters)
    return batches


def worker_share(batch: Sequence[Example], rank: int, workers: int) -> list[Example]:
    """Shares of about equal size. A worker that gets nothing still takes part in the step, with an empty text."""
    shares: list[list[Example]] = [[] for _ in range(workers)]
    for example in sorted(batch, key=_size, reverse=True):
        min(shares, key=lambda share: sum(map(_size, share))).append(example)
    return shares[rank] or [Example(Document("", ""), 0)]


def _endless(documents: Sequence[Document], rng: random.Random) -> Iterator[Document]:
    while True:
        yield from rng.sample(documents, len(documents))


def _size(example: Example) -> int:
    return len(example.document.text)
