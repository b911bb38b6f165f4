"""An article's sketch: hashes of its whole text and of each sentence, from which copies can be told."""

import re
import struct
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate
from string import ascii_lowercase
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from ecr.copies.openings import openings
from ecr.copies.prose import Kind, is_wrapped, plain, split

_HEADER = struct.Struct("<16sIIBB")  # Digest, words, body, and the numbers of leads and of heading words.
_SENTENCE = struct.Struct("<IHHBB")

_LETTERS = ascii_lowercase.encode()
_ONLY_DIGITS = bytes(byte if byte in b"0123456789" else 32 for byte in range(256))
_NOT_INITIALS = bytes(byte for byte in range(1, 256) if byte not in _LETTERS.upper())
_FACT = re.compile(rb"[-+$%A-Z0-9\x80-\xff\0][\w.:]*+")
_LONG_TOP = 1000  # Bytes. Each lead hashes the rest of the top again, so a long top gets only a few.

_WEIGHTS = np.zeros(256, np.uint32)
_WEIGHTS[list(_LETTERS)] = [int.from_bytes(blake2b(bytes([letter]), digest_size=4).digest()) for letter in _LETTERS]
# What adding, dropping, changing or moving one letter does to a sum of weights.
_TYPOS = frozenset(np.subtract.outer(_WEIGHTS, _WEIGHTS).ravel().tolist())


class Sentence(NamedTuple):
    letters: int  # A sum over its letters, in any order.
    spelling: int  # A hash of all but its spacing and case.
    facts: int  # A hash of what no typo may touch: capitalised words, numbers, and each word's first letter.
    words: int
    kind: int  # A `Kind`, or for a lead its `Sign`.

    def is_same(self, other: Self) -> bool:
        return self.letters == other.letters and self.spelling == other.spelling

    def is_typo_of(self, other: Self) -> bool:
        return self.facts == other.facts and (self.letters - other.letters) % 2**32 in _TYPOS


@dataclass(frozen=True, slots=True)
class Sketch:
    """A sketch unpacked, to be compared."""

    leads: list[Sentence]  # The first sentence, as read from each place where it may begin, longest first.
    headings: list[bytes]  # For each lead, a byte for each word before it.
    sentences: list[Sentence]  # The later ones.

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        *_, leads, heading_words = _HEADER.unpack_from(packed)
        counts = _HEADER.size + 4 * (leads + 1)
        heading = counts + leads
        records = list(map(Sentence._make, _SENTENCE.iter_unpack(packed[heading + heading_words :])))
        return cls(records[:leads], [packed[heading : heading + n] for n in packed[counts:heading]], records[leads:])


class Label(NamedTuple):
    """The part of a sketch by which it is filed."""

    digest: bytes  # Equal for exact copies.
    words: int
    body: int  # A hash of the facts between the lead and any footer.
    keys: tuple[int, ...]  # Near copies share at least one.

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        digest, words, body, leads, _ = _HEADER.unpack_from(packed)
        return cls(digest, words, body, struct.unpack_from(f"<{leads + 1}I", packed, _HEADER.size))


def sketch(text: str) -> bytes:
    """The same bytes in any process and on any machine: about ten for each sentence, and none of them text."""
    data = plain(text)
    top, sentences, kinds = split(data)
    places = list(openings(top, is_wrapped(data)))
    offsets, counts, signs = zip(*(places[:4] if len(top) > _LONG_TOP else places), strict=True)
    pieces = [top[offset:] for offset in offsets] + sentences
    letters, spellings, facts = _hashes(pieces)
    words = [len(piece.split()) for piece in pieces]
    records = [
        _SENTENCE.pack(letter, spelling & 0xFFFF, fact & 0xFFFF, count if count < 255 else 255, kind)
        for letter, spelling, fact, count, kind in zip(letters, spellings, facts, words, [*signs, *kinds], strict=True)
    ]
    leads = len(offsets)
    story = facts[leads : leads + [*kinds, Kind.FOOTER].index(Kind.FOOTER)]
    body = crc32(struct.pack(f"<{len(story)}I", *story))
    keys = [*facts[:leads], spellings[leads if sentences else 0]]  # The last outlasts a change of case.
    heading = bytes([crc32(word) & 0xFF for word in top[: offsets[-1]].lower().split()])
    header = _HEADER.pack(_digest(data), words[0] + sum(words[leads:]), body, leads, len(heading))
    return b"".join([header, struct.pack(f"<{leads + 1}I", *keys), bytes(counts), heading, *records])


def _digest(text: bytes) -> bytes:
    """Spacing counts only where it parts two numbers."""
    folded = text.lower() if text.isascii() else text.decode(errors="surrogatepass").casefold().encode(errors="replace")
    numbers = b" ".join(text.translate(_ONLY_DIGITS).split())
    return blake2b(folded.translate(None, b" \n") + numbers, digest_size=16).digest()


def _hashes(pieces: list[bytes]) -> tuple[list[int], list[int], list[int]]:
    """`letters`, `spelling` and `facts` of each piece. One pass over them all is quicker than one over each."""
    joined = b"\0 ".join(pieces)
    folded = joined.lower().translate(None, b" \n")
    spellings = folded.split(b"\0")
    starts = list(accumulate([len(spelling) + 1 for spelling in spellings[:-1]], initial=0))
    letters = np.add.reduceat(_WEIGHTS.take(np.frombuffer(folded + b"\0", np.uint8)), starts, dtype=np.uint32)
    names = b" ".join(_FACT.findall(joined.replace(b"ty", b"TY"))).split(b"\0")  # "Sixty" is no typo of "sixth".
    initials = joined.title().translate(None, _NOT_INITIALS).split(b"\0")
    facts = [crc32(name.strip() + initial) for name, initial in zip(names, initials, strict=True)]
    return letters.tolist(), list(map(crc32, spellings)), facts
