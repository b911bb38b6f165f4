"""Finds and hashes the words of many texts at once. Stored sketches hold these hashes, so they must never change."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

from ecr.ragged import Ints, bounds_of, ranges

HASH_BITS = 27

_ALPHABET = [chr(point) for point in range(0x600)] + [" "]  # Latin, Greek and Cyrillic; the last stands for the rest.
_FOLDED = np.array([ord(letter.lower()[0]) * letter.isalnum() for letter in _ALPHABET], np.uint32)
_IS_LOWER = np.array([letter.islower() for letter in _ALPHABET])


@dataclass(frozen=True)
class Words:
    """A row for each word. Offsets count from `text_starts`."""

    text_starts: Ints
    starts: Ints
    ends: Ints
    hashes: Ints
    is_lower: NDArray[np.bool_]
    is_number: NDArray[np.bool_]


def find_words(texts: Sequence[str]) -> Words:
    """A word is a run of letters and digits, or a number such as 6.1. Its hash ignores case."""
    points = np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le"), "<u4").clip(max=len(_ALPHABET) - 1)
    folded, is_digit = _FOLDED[points], points - ord("0") < 10
    marks = np.flatnonzero(is_digit[:-2] & is_digit[2:]) + 1
    folded[marks[(points[marks] == ord(".")) | (points[marks] == ord(","))]] = ord(".")
    starts, ends = (np.flatnonzero(np.diff(folded > 0)) + 1).reshape(-1, 2).T
    lengths = ends - starts
    letters = folded[folded > 0] * factors(32)[ranges(np.zeros_like(starts), lengths) & 31]
    hashes = np.add.reduceat(letters, bounds_of(lengths)[:-1], dtype=np.uint32) >> 32 - HASH_BITS
    text_starts = bounds_of([len(text) + 1 for text in texts]) + 1
    return Words(text_starts, starts, ends, hashes.astype(np.int64), _IS_LOWER[points[starts]], is_digit[starts])


def factors(count: int) -> NDArray[np.uint32]:
    """Odd numbers to hash with, the same on every machine."""
    return np.frombuffer(shake_128(b"ecr").digest(4 * count), "<u4") | 1
