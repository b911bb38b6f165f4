"""What is known of a word from its hash: its stem, its rarity in general English, and a vector for its meaning."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ecr.linking.words import factors
from ecr.ragged import Floats, Ints


@dataclass(frozen=True)
class Lexicon:
    hashes: NDArray[np.int32]
    """Of the known words, in rising order."""
    is_common: NDArray[np.bool_]
    """Whether the word is mostly in lower case, so that a capital in a headline does not make it a name."""
    stems: NDArray[np.int32]
    """For each word, its row in the fields below."""
    rarities: Floats
    vectors: NDArray[np.int8]

    def look_up(self, hashes: Ints) -> tuple[Ints, Floats, NDArray[np.bool_]]:
        """Stems, rarities from 0 to 1, and `is_common`. An unknown word is its own stem, and as rare as can be."""
        row = np.searchsorted(self.hashes, hashes.astype(np.int32)).clip(max=len(self.hashes) - 1)
        known, stem = self.hashes[row] == hashes, self.stems[row]
        stems = np.where(known, stem, len(self.rarities) + hashes)
        return stems, np.where(known, self.rarities[stem], 1), known & self.is_common[row]

    def meanings(self, stems: Ints) -> Floats:
        """Unit vectors. That of an unknown word is arbitrary, so it is like no other."""
        arbitrary = (stems.astype(np.uint32)[:, None] * factors(self.vectors.shape[1])).view(np.int32) >> 24
        known = self.vectors.take(stems, axis=0, mode="clip")
        return unit(np.where(stems[:, None] < len(self.vectors), known, arbitrary).astype(np.float32))


def unit(vectors: Floats) -> Floats:
    """A vector of zeros stays so."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None].clip(min=1e-9)
