"""The whole network."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ecr.docrep.attention import Summariser, Summary, attend
from ecr.docrep.config import WIDEST_SPAN, DocrepConfig
from ecr.docrep.crf import LABELS, OUTSIDE, Crf
from ecr.docrep.recurrent import Recurrent
from ecr.docrep.spans import candidate_spans
from ecr.docrep.tagger import tag
from ecr.docrep.tokens import Tokens
from ecr.docrep.words import Words
from ecr.document import GENRES, REALIS, Document
from ecr.event_types import type_labels
from ecr.models.base import BaseNetwork
from ecr.models.classifier import Classifier
from ecr.models.folder import EncoderFiles
from ecr.models.modules import replace_parts
from ecr.models.precision import NARROW, NarrowLinear
from ecr.models.resolver import PairLayer
from ecr.models.tensors import take, to_host
from ecr.ragged import Ints, row_of
from ecr.text.pieces import Tokenizer

_RARITY = 4.0  # In logits. Few words are triggers, and an untrained network starts by knowing so.


class Reading(NamedTuple):
    states: Tensor
    """The document network's, for each word."""
    head_logits: Tensor
    candidates: Ints
    summary: Summary | None


def genres_of(documents: Sequence[Document]) -> Ints:
    """An article of unknown genre counts as news."""
    return np.array([GENRES.index(document.genre or "news") for document in documents])


class DocrepNetwork(BaseNetwork):
    config: DocrepConfig

    def __init__(self, config: DocrepConfig, encoder: EncoderFiles, fixed: Mapping[str, Tensor]) -> None:
        super().__init__(fixed)
        self.config, self.type_labels = config, type_labels(config.types)
        self.tokenizer = Tokenizer(encoder.tokenizer.decode(), config.window)
        self.dropout = nn.Dropout(config.dropout)
        self.tokens = Tokens(config, encoder, fixed)
        self.context = Recurrent(config.cell, self.tokens.size, config.document_width)
        size, width, features = 2 * config.document_width, config.scorer_width, config.feature_width
        self.summariser = Summariser(self.tokens.size, config) if config.document_vector else None
        if self.summariser:
            self.summary_inputs = nn.Linear(2 * config.sentence_width, self.context.inputs.out_features)
        self.crf = Crf() if config.crf else None
        if self.crf:
            self.emissions = nn.Linear(size, LABELS)
            nn.init.constant_(self.emissions.bias[OUTSIDE], _RARITY)

        self.head = nn.Linear(size, 1)
        self.widths = nn.Embedding(WIDEST_SPAN, features)
        self.span_parts, self.span_width = nn.Linear(size, 3 * width), nn.Linear(features, width)
        self.span_score = self._upper_layers(-_RARITY)
        self.span_size = 3 * size + features
        self.typer = Classifier(self.span_size, width, len(self.type_labels), config.dropout)
        self.realis = Classifier(self.span_size, width, len(REALIS), config.dropout)

        self.pair = PairLayer(self.span_size, width)
        self.genres, self.same_type, self.same_realis = (nn.Embedding(n, features) for n in (len(GENRES), 2, 2))
        self.pair_features = nn.Linear(3 * features, width)
        self.pair_score = self._upper_layers(0)
        replace_parts(
            self, nn.Linear, lambda layer: layer if min(layer.weight.shape) >= NARROW else NarrowLinear(layer)
        )

    def read(self, words: Words) -> Reading:
        tags = tag(self.fixed["tagger"].numpy(), words)
        tokens, summary, shift = self.tokens(words, tags), None, None
        if self.summariser:
            summary = self.summariser(tokens, words)
            # The same as joining the document vector to each token, but projected only once.
            section = row_of(words.section_bounds, np.arange(len(words)))
            shift = take(self.summary_inputs(self.dropout(summary.vectors)), section)
        states = self.dropout(self.context(self.dropout(tokens), words.window_bounds, shift))
        return Reading(states, self.head(states)[:, 0], candidate_spans(words, tags, self.config), summary)

    def span_vectors(self, reading: Reading, spans: Ints) -> Tensor:
        return torch.cat(self._parts([reading.states] * 3, reading.head_logits, self.widths.weight, spans), dim=1)

    def span_scores(self, reading: Reading, spans: Ints) -> Tensor:
        """An FFNN of `span_vectors`, whose first layer is computed for each word and not each span."""
        projected = [part.contiguous() for part in self.span_parts(reading.states).float().chunk(3, dim=1)]
        first, last, head, width = self._parts(
            projected, reading.head_logits, self.span_width(self.widths.weight), spans
        )
        scores: Tensor = self.span_score((first + last + head + width).relu())
        return scores[:, 0].float()

    def classify(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each span's type and realis."""
        return self.typer(vectors), self.realis(vectors)

    def pair_scores(self, vectors: Tensor, traits: Ints, later: Ints, earlier: Ints) -> Tensor:
        """Without the two mention scores. `traits` has a row for each span: its genre, type and realis."""
        ways = np.indices((len(GENRES), 2, 2)).reshape(3, -1)
        tables = self.genres, self.same_type, self.same_realis
        features = self.pair_features(torch.cat([take(t.weight, way) for t, way in zip(tables, ways, strict=True)], 1))
        _, same_type, same_realis = (traits[later] == traits[earlier]).T
        way = 4 * traits[later, 0] + 2 * same_type + same_realis
        vectors = vectors.to(features.dtype)  # In mixed precision, this halves what each pair moves.
        scores: Tensor = self.pair_score(self.pair(vectors, later, earlier, take(features.float(), way)))
        return scores[:, 0].float()

    @staticmethod
    def traits(genres: Ints, types: Tensor, realis: Tensor) -> Ints:
        """From predicted types and realis, in training too."""
        return np.stack([genres, *(to_host(logits).argmax(1) for logits in (types, realis))], axis=1)

    @staticmethod
    def _parts(words: Sequence[Tensor], head_logits: Tensor, widths: Tensor, spans: Ints) -> list[Tensor]:
        """Each span's first word, last word, attended head and width."""
        first, stop = spans.T
        head = attend(words[2], head_logits, spans)[0] if len(spans) else words[2][:0]
        return [take(words[0], first), take(words[1], stop - 1), head, take(widths.float(), stop - first - 1)]

    def _upper_layers(self, bias: float) -> nn.Module:
        width, dropout = self.config.scorer_width, self.config.dropout
        output = nn.Linear(width, 1)
        nn.init.constant_(output.bias, bias)
        return nn.Sequential(nn.Dropout(dropout), nn.Linear(width, width), nn.ReLU(), nn.Dropout(dropout), output)
