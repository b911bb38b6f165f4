"""The gated resolver's three stages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from ecr.document import Document
from ecr.inference.assemble import assemble
from ecr.inference.extract import Extraction, extract, pair_tiles
from ecr.inference.resolved import Resolved
from ecr.inference.type_matcher import TypeMatcher
from ecr.models.antecedents import decode_chains
from ecr.models.folder import ModelFiles
from ecr.models.network import Network
from ecr.models.tensors import beside, to_host
from ecr.ragged import Floats

_CHARACTERS_PER_PIECE = 4
_CPU_PASSES_PER_BATCH = 8  # Enough windows at once that those of equal length find one another.


@dataclass(frozen=True)
class Encoding:
    extraction: Extraction
    core: Floats


class GatedStages:
    def __init__(self, network: Network, files: ModelFiles) -> None:
        self.network, self._own_types = network, files.own_types

    @cached_property
    def matcher(self) -> TypeMatcher | None:
        return TypeMatcher(self.network, self._own_types) if self._own_types else None

    @property
    def batch_characters(self) -> int:
        passes = _CPU_PASSES_PER_BATCH if self.network.encoder.pieces.is_cpu else 1
        return self.network.encoder.token_budget * _CHARACTERS_PER_PIECE * passes

    def extract(self, documents: Sequence[Document]) -> Extraction:
        return extract(self.network, documents, self.matcher)

    @torch.inference_mode()
    def encode(self, extraction: Extraction) -> Encoding:
        return Encoding(extraction, to_host(self.network.encode_cores(extraction.cores)))

    def score(self, encoding: Encoding) -> Resolved:
        thresholds, extraction = self.network.config.thresholds, encoding.extraction
        pairs, scores = extraction.pairs, self._pair_scores(encoding)
        scores = scores + thresholds.cheap_weight * (pairs.cheap_scores - scores) - thresholds.link
        chains = decode_chains(pairs.later, pairs.earlier, scores, extraction.mentions.barring_types)
        return assemble(extraction.texts, extraction.mentions, chains, extraction.context)

    @torch.inference_mode()
    def _pair_scores(self, encoding: Encoding) -> Floats:
        pairs, anchor = encoding.extraction.pairs, self.network.encoder.pieces
        ends = np.searchsorted(pairs.members, np.stack([pairs.later, pairs.earlier]))
        vectors, scores = encoding.extraction.context, []
        for tile in pair_tiles(self.network, len(pairs.later)):
            rows, local = np.unique(ends[:, tile], return_inverse=True)
            core, context = beside(anchor, encoding.core[rows]), beside(anchor, vectors[pairs.members[rows]])
            features = beside(anchor, pairs.features[tile])
            scores.append(self.network.pair_scorer(core, context, *local.reshape(2, -1), features))
        return to_host(torch.cat(scores))
