"""The articles that every system gets."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ecr.corpora.catalogue import read_corpus
from ecr.text.sentences import sentence_starts

_CORPORA = "wikinews", "casie", "ecbplus-whole"
_MOST_WORDS = 2000  # The recipe's pair grid takes gigabytes for a longer one.
_LENGTH_WEIGHT = 0.15


def draw_sample(root: Path, count: int) -> list[str]:
    """A seeded draw from the train and dev splits."""
    documents = [d for corpus in _CORPORA for split in ("train", "dev") for d in read_corpus(corpus, root, split)]
    texts = sorted({document.text for document in documents if 0 < len(document.text.split()) <= _MOST_WORDS})
    return evenly_ordered(random.Random(0).sample(texts, min(count, len(texts))))


def evenly_ordered(texts: Sequence[str]) -> list[str]:
    """An order in which every prefix is like the whole in what sets the cost of a word.

    That is the characters and the sentences to a word and, less closely, the mean and the spread of the lengths.
    """
    counts = np.array([(len(text.split()), len(text), len(sentence_starts(text))) for text in texts])
    words, characters, sentences = (counts / counts.mean(0)).T
    lengths = np.column_stack([words, words**2 / np.mean(words**2)])
    excess = np.column_stack([characters - words, sentences - words, _LENGTH_WEIGHT * (lengths - 1)])
    left, drift, ordered = list(range(len(texts))), np.zeros(excess.shape[1]), []
    while left:
        best = left.pop(np.square(drift + excess[left]).sum(1).argmin())
        drift += excess[best]
        ordered.append(texts[best])
    return ordered
