"""The whole model: one encoder, and the heads that read its vectors."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from ecr.event_types import type_labels
from ecr.models.arguments import ArgumentFinder
from ecr.models.base import BaseNetwork
from ecr.models.classifier import Classifier
from ecr.models.clues import FEATURES
from ecr.models.config import ModelConfig
from ecr.models.core import LONGEST_SLOT, CoreSentences
from ecr.models.encoder import Encoder
from ecr.models.folder import EncoderFiles
from ecr.models.labels import number_names
from ecr.models.resolver import PairScorer
from ecr.models.shortlist import AllPairs, CheapScorer
from ecr.models.tensors import mean_of_spans, to_host
from ecr.ragged import Ints
from ecr.text.pieces import Tokenizer


class Network(BaseNetwork):
    config: ModelConfig

    def __init__(self, config: ModelConfig, encoder: EncoderFiles, fixed: Mapping[str, Tensor] | None = None) -> None:
        super().__init__(fixed)
        self.config, self.type_labels = config, type_labels(config.types)
        self.tokenizer = Tokenizer(encoder.tokenizer.decode(), config.window)
        self.encoder = Encoder(encoder, (self.tokenizer.opener, self.tokenizer.closer), config.encoder_dropout)
        if config.adapters:
            self.encoder.adapt(config.adapters)
        size, width, dropout = self.encoder.size, config.width, config.dropout
        self.tagger = Classifier(size, width, 3, dropout)
        self.typer = Classifier(size, width, len(self.type_labels), dropout)
        self.arguments = ArgumentFinder(size, width, dropout)
        self.cheap_scorer = (
            CheapScorer(size, width, config.lookback, dropout)
            if config.resolver.shortlist
            else AllPairs(config.lookback)
        )
        self.pair_scorer = PairScorer(size, width, FEATURES, dropout, config.resolver)

    def pretrained(self) -> dict[str, Tensor]:
        """An adapter's `down` starts at random, and is stored whole."""
        weights = self.encoder.state_dict(prefix="encoder.")
        return {name: weight for name, weight in weights.items() if not name.endswith(".down")}

    def predict_types(self, context: Tensor) -> list[str]:
        logits = self.typer(context)
        logits[:, 0] -= self.config.thresholds.no_type
        return [self.type_labels[number] for number in to_host(logits.argmax(1)).astype(int).tolist()]

    def barring_types(self, given: Sequence[str | None], believed: Sequence[str | None]) -> Ints:
        """Numbers for the types that keep mentions apart: those that a user gave or, as in the paper, all."""
        return number_names(given if self.config.resolver.shortlist else believed)

    def encode_cores(self, cores: CoreSentences) -> Tensor:
        """For each mention, the mean of its trigger's pieces in its core sentence."""
        vectors = self.encoder(cores.ids, cores.bounds, self.config.core_layers)
        return mean_of_spans(vectors, cores.triggers, LONGEST_SLOT)
