"""The whole model: one encoder, and the heads that read its vectors."""

from torch import Tensor, nn

from ecr.event_types import TYPE_LABELS
from ecr.models.arguments import ArgumentFinder
from ecr.models.clues import FEATURES
from ecr.models.config import ModelConfig
from ecr.models.core import LONGEST_SLOT, CoreSentences
from ecr.models.encoder import Encoder
from ecr.models.folder import EncoderFiles
from ecr.models.resolver import PairScorer
from ecr.models.shortlist import CheapScorer
from ecr.models.tensors import mean_of_spans
from ecr.models.triggers import Classifier
from ecr.text.pieces import Tokenizer


class Network(nn.Module):
    def __init__(self, config: ModelConfig, encoder: EncoderFiles) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = Tokenizer(encoder.tokenizer.decode(), config.window)
        self.encoder = Encoder(encoder, (self.tokenizer.opener, self.tokenizer.closer), config.encoder_dropout)
        size, width, dropout = self.encoder.size, config.width, config.dropout
        self.tagger = Classifier(size, width, 3, dropout)
        self.typer = Classifier(size, width, len(TYPE_LABELS), dropout)
        self.arguments = ArgumentFinder(size, width, dropout)
        self.cheap_scorer = CheapScorer(size, width, config.lookback, dropout)
        self.pair_scorer = PairScorer(size, width, FEATURES, dropout)

    def encode_cores(self, cores: CoreSentences) -> Tensor:
        """For each mention, the mean of its trigger's pieces in its core sentence."""
        vectors = self.encoder(cores.ids, cores.bounds, self.config.core_layers)
        return mean_of_spans(vectors, cores.triggers, LONGEST_SLOT)
