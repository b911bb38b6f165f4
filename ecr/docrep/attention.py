"""Attention within groups of rows, and the document vector that two levels of it give."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.docrep.config import Cell, DocrepConfig
from ecr.docrep.recurrent import Recurrent
from ecr.docrep.words import Words
from ecr.models.tensors import beside, take
from ecr.ragged import Ints, bounds_of, ranges


def attend(vectors: Tensor, logits: Tensor, groups: Ints) -> tuple[Tensor, Tensor]:
    """For each range of rows, their mean under a softmax of their logits; and the weights, laid end to end."""
    lengths = groups[:, 1] - groups[:, 0]
    rows, group = ranges(groups[:, 0], lengths), np.repeat(np.arange(len(groups)), lengths)
    logits, bounds = take(logits.float(), rows), beside(logits, bounds_of(lengths))
    weights = (logits - take(torch.segment_reduce(logits.detach(), "max", offsets=bounds), group)).exp()
    weights = weights / take(torch.segment_reduce(weights, "sum", offsets=bounds), group)
    places = beside(vectors, rows)
    return functional.embedding_bag(
        places, vectors.float(), bounds[:-1], mode="sum", per_sample_weights=weights
    ), weights


class Level(nn.Module):
    """A recurrent network, and an attention that makes one vector of each sequence."""

    def __init__(self, cell: Cell, size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.recurrent = Recurrent(cell, size, width)
        self.attention = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.Tanh(), nn.Linear(2 * width, 1))

    def forward(self, x: Tensor, bounds: Ints) -> tuple[Tensor, Tensor]:
        states = self.recurrent(self.dropout(x), bounds)
        return attend(states, self.attention(states)[:, 0], np.stack([bounds[:-1], bounds[1:]], axis=1))


class Summary(NamedTuple):
    vectors: Tensor
    """One for each section."""
    word_attention: Tensor
    sentence_attention: Tensor


class Summariser(nn.Module):
    def __init__(self, size: int, config: DocrepConfig) -> None:
        super().__init__()
        self.words = Level("lstm", size, config.word_width, config.attention_dropout)
        self.sentences = Level("gru", 2 * config.word_width, config.sentence_width, config.attention_dropout)

    def forward(self, tokens: Tensor, words: Words) -> Summary:
        sentences, word_attention = self.words(tokens, words.sentence_bounds)
        bounds = np.searchsorted(words.sentence_bounds, words.section_bounds)
        vectors, sentence_attention = self.sentences(sentences, bounds)
        return Summary(vectors, word_attention, sentence_attention)
