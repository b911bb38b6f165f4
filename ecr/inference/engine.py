"""A model on a device, and its three stages. Ray's actors and the Python API both call these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter

import numpy as np
import torch

from ecr.choices import Precision
from ecr.document import Document
from ecr.inference.assemble import assemble
from ecr.inference.extract import Extraction, extract, pair_tiles
from ecr.inference.resolved import Resolved
from ecr.inference.results import Article
from ecr.inference.type_matcher import TypeMatcher
from ecr.models.antecedents import decode_chains
from ecr.models.folder import ModelFiles
from ecr.models.precision import fastest_precision, tune
from ecr.models.tensors import beside, in_halves_if_need_be, to_host
from ecr.models.weights import load_network
from ecr.ordered import on_threads
from ecr.ragged import Floats, under_budget

_CHARACTERS_PER_PIECE = 4
_CPU_PASSES_PER_BATCH = 8  # Enough windows at once that those of equal length find one another.
_GPU_BATCHES_AT_ONCE = 2


@dataclass(frozen=True)
class Encoding:
    extraction: Extraction
    core: Floats


class Engine:
    def __init__(self, files: ModelFiles, device: str | None = None, precision: Precision | None = None) -> None:
        """By default, on a GPU if there is one, and in the precision that is fastest there."""
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() and precision != "int8" else "cpu"))
        self.precision = precision or fastest_precision(self.device)
        self.network = tune(load_network(files), self.device, self.precision)
        self._own_types = files.own_types

    @cached_property
    def matcher(self) -> TypeMatcher | None:
        return TypeMatcher(self.network, self._own_types) if self._own_types else None

    @property
    def overlaps(self) -> bool:
        """Whether the host works on other batches while the device has one."""
        return self.device.type == "cuda"

    def __str__(self) -> str:
        return f"{self.device.type} {self.precision}"

    def use_threads(self, threads: int) -> None:
        """It holds only for the thread that calls this."""
        torch.set_num_threads(threads)

    def resolve(self, documents: Iterable[Document]) -> Iterator[Article]:
        for batch in self.batches(documents):
            yield from batch.articles()

    def batches(self, documents: Iterable[Document]) -> Iterator[Resolved]:
        return self.score(self.encode(self.extract(documents)))

    def extract(self, documents: Iterable[Document]) -> Iterator[Extraction]:
        passes = _CPU_PASSES_PER_BATCH if self.device.type == "cpu" else 1
        budget = self.network.encoder.token_budget * _CHARACTERS_PER_PIECE * passes
        batches = under_budget(documents, attrgetter("size"), budget)
        work = partial(in_halves_if_need_be, partial(extract, self.network, matcher=self.matcher))
        results = on_threads(work, batches, _GPU_BATCHES_AT_ONCE) if self.overlaps else map(work, batches)
        return chain.from_iterable(results)

    @torch.inference_mode()
    def encode(self, extractions: Iterable[Extraction]) -> Iterator[Encoding]:
        for extraction in extractions:
            yield Encoding(extraction, to_host(self.network.encode_cores(extraction.cores)))

    def score(self, encodings: Iterable[Encoding]) -> Iterator[Resolved]:
        thresholds = self.network.config.thresholds
        for encoding in encodings:
            pairs, scores = encoding.extraction.pairs, self.pair_scores(encoding)
            scores = scores + thresholds.cheap_weight * (pairs.cheap_scores - scores) - thresholds.link
            chains = decode_chains(pairs.later, pairs.earlier, scores, encoding.extraction.mentions.barring_types)
            yield assemble(encoding.extraction, chains)

    @torch.inference_mode()
    def pair_scores(self, encoding: Encoding) -> Floats:
        pairs, anchor = encoding.extraction.pairs, self.network.encoder.pieces
        ends = np.searchsorted(pairs.members, np.stack([pairs.later, pairs.earlier]))
        vectors, scores = encoding.extraction.context, []
        for tile in pair_tiles(self.network, len(pairs.later)):
            rows, local = np.unique(ends[:, tile], return_inverse=True)
            core, context = beside(anchor, encoding.core[rows]), beside(anchor, vectors[pairs.members[rows]])
            features = beside(anchor, pairs.features[tile])
            scores.append(self.network.pair_scorer(core, context, *local.reshape(2, -1), features))
        return to_host(torch.cat(scores))
