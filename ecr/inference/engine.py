"""A model on a device, and its three stages. Ray's actors and the Python API both call these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
import torch

from ecr.choices import Precision
from ecr.document import Document
from ecr.inference.assemble import assemble_articles
from ecr.inference.extract import PAIR_TILE, Extraction, extract
from ecr.inference.results import Article
from ecr.inference.type_matcher import TypeMatcher
from ecr.models.antecedents import decode_chains
from ecr.models.folder import ModelFiles
from ecr.models.precision import fastest_precision, tune
from ecr.models.tensors import beside, to_host
from ecr.models.weights import load_network
from ecr.ragged import Floats, tiles, under_budget

_CHARACTERS_PER_PIECE = 4
_PASSES_PER_BATCH = 16  # Enough windows at once that those of equal length find one another.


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
        self.matcher = TypeMatcher(self.network, files.own_types) if files.own_types else None

    def __str__(self) -> str:
        return f"{self.device.type} {self.precision}"

    def use_threads(self, threads: int) -> None:
        """It holds only for the thread that calls this."""
        torch.set_num_threads(threads)

    def resolve(self, documents: Iterable[Document]) -> Iterator[Article]:
        return self.score(self.encode(self.extract(documents)))

    def extract(self, documents: Iterable[Document]) -> Iterator[Extraction]:
        budget = self.network.encoder.token_budget * _CHARACTERS_PER_PIECE * _PASSES_PER_BATCH
        for batch in under_budget(documents, attrgetter("size"), budget):
            yield extract(self.network, batch, self.matcher)

    @torch.inference_mode()
    def encode(self, extractions: Iterable[Extraction]) -> Iterator[Encoding]:
        for extraction in extractions:
            yield Encoding(extraction, to_host(self.network.encode_cores(extraction.cores)))

    def score(self, encodings: Iterable[Encoding]) -> Iterator[Article]:
        thresholds = self.network.config.thresholds
        for encoding in encodings:
            pairs, scores = encoding.extraction.pairs, self.pair_scores(encoding)
            scores = scores + thresholds.cheap_weight * (pairs.cheap_scores - scores) - thresholds.link
            chains = decode_chains(pairs.later, pairs.earlier, scores, encoding.extraction.mentions.barring_types)
            yield from assemble_articles(encoding.extraction, chains)

    @torch.inference_mode()
    def pair_scores(self, encoding: Encoding) -> Floats:
        pairs, anchor = encoding.extraction.pairs, self.network.encoder.pieces
        ends = np.searchsorted(pairs.members, np.stack([pairs.later, pairs.earlier]))
        scores = []
        for tile in tiles(len(pairs.later), PAIR_TILE):
            rows, local = np.unique(ends[:, tile], return_inverse=True)
            core, context = beside(anchor, encoding.core[rows]), beside(anchor, encoding.extraction.context[rows])
            features = beside(anchor, pairs.features[tile])
            scores.append(self.network.pair_scorer(core, context, *local.reshape(2, -1), features))
        return to_host(torch.cat(scores))
