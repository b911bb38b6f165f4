"""Finds each trigger's arguments in its sentence, from the article's vectors and with no further encoder pass."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.document import ROLES
from ecr.models.classifier import UNLABELLED, label_loss
from ecr.models.tensors import beside, take, to_host
from ecr.ragged import Ints, ranges
from ecr.text.pieces import Pieces, Spans

_FARTHEST = 32
_MOST_WORDS = 24
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Arguments:
    """A row for each argument of a batch."""

    mention: Ints
    role: Ints
    characters: Ints

    @classmethod
    def from_rows(cls, rows: Any) -> Self:
        """From rows of mention, role, start and end."""
        table = np.array(rows, dtype=np.int64).reshape(-1, 4)
        return cls(table[:, 0], table[:, 1], table[:, 2:])

    @property
    def rows(self) -> Ints:
        return np.column_stack([self.mention, self.role, self.characters])


class ArgumentFinder(nn.Module):
    """For each role, points at the argument's first word and at its last, or at nothing."""

    def __init__(self, size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.keys = nn.Linear(size, 2 * width)
        self.queries = nn.Linear(size, 2 * width)
        self.distances = nn.Parameter(torch.randn(2 * _FARTHEST + 1, width) * 0.1)
        self.dropout = nn.Dropout(dropout)
        self.pointers = nn.Linear(width, 2 * len(ROLES))
        self.nothing = nn.Linear(size, 2 * len(ROLES))

    def forward(
        self, keys: Tensor, context: Tensor, triggers: Spans, pieces: Pieces, dialect: Tensor | None = None
    ) -> Tensor:
        """Logits by trigger, role, first or last, and choice: 0 is nothing, and `n + 1` the sentence's word `n`."""
        first, stop = pieces.sentence_words[[triggers.sentence, triggers.sentence + 1]]
        owner, word = np.repeat(np.arange(len(triggers)), stop - first), ranges(first, stop - first)
        distance = word - np.clip(word, triggers.words[owner, 0], triggers.words[owner, 1] - 1)
        owner, word, distance = owner[distance != 0], word[distance != 0], distance[distance != 0]

        context = self.dropout(context)
        queries = self.queries(context) if dialect is None else self.queries(context) + dialect
        (query, query_factor), (key, key_factor) = queries.chunk(2, dim=1), keys.chunk(2, dim=1)
        hidden = take(query_factor, owner) * take(key_factor, word)
        hidden += take(query, owner)
        hidden += take(key, word)
        hidden += take(self.distances, distance.clip(-_FARTHEST, _FARTHEST) + _FARTHEST)

        logits = context.new_full((len(triggers), (stop - first).max(initial=1) + 1, 2 * len(ROLES)), _IMPOSSIBLE)
        logits[:, 0] = self.nothing(context)
        logits[beside(keys, owner), beside(keys, word - first[owner] + 1)] = self.pointers(hidden.relu_()).float()
        return logits.unflatten(2, (len(ROLES), 2)).permute(0, 2, 3, 1)


def argument_loss(logits: Tensor, triggers: Spans, pieces: Pieces, gold: Arguments, known: np.ndarray) -> Tensor:
    """`known` says, by trigger and role, whether the corpus labels it. An argument out of reach teaches nothing."""
    targets = np.zeros(logits.shape[:3], dtype=np.int64)
    words, owner = pieces.locate(gold.characters).words, triggers[gold.mention]
    first, stop = pieces.sentence_words[[owner.sentence, owner.sentence + 1]]
    before = (first <= words[:, 0]) & (words[:, 1] <= owner.words[:, 0])
    after = (owner.words[:, 1] <= words[:, 0]) & (words[:, 1] <= stop)
    choices = words - first[:, None] + [1, 0]
    targets[gold.mention, gold.role] = np.where((before | after)[:, None], choices, UNLABELLED)
    targets[~known] = UNLABELLED
    return label_loss(logits.flatten(0, 2), targets.ravel())


def choose_spans(logits: Tensor, triggers: Spans, pieces: Pieces, threshold: float) -> Tensor:
    """By trigger and role: the first and last word of the best span on one side of the trigger, and a confidence."""
    chances = functional.softmax(logits.detach(), dim=-1)
    starts, ends = chances[:, :, 0, 1:], chances[:, :, 1, 1:]
    trigger = beside(logits, triggers.words[:, :1] - pieces.sentence_words[triggers.sentence][:, None])
    confidence, first = starts.max(-1)
    reach = torch.where(first < trigger, torch.minimum(first + _MOST_WORDS, trigger), first + _MOST_WORDS)
    word = torch.arange(starts.shape[-1], device=logits.device)
    last = torch.where((first[..., None] <= word) & (word < reach[..., None]), ends, -1).argmax(-1)
    return torch.stack([first.float(), last.float(), confidence * (1 - chances[:, :, 0, 0] > threshold)])


def decode_arguments(chosen: Tensor, triggers: Spans, pieces: Pieces) -> Arguments:
    """Of two chosen spans that overlap, the likelier stays."""
    first, last, confidence = to_host(chosen)
    rank = np.argsort(np.argsort(-confidence, kind="stable"))
    overlaps = (first[:, :, None] <= last[:, None]) & (first[:, None] <= last[:, :, None])
    beaten = (overlaps & (rank[:, None] < rank[:, :, None])).any(-1)
    mention, role = np.nonzero((confidence > 0) & ~beaten)
    words = np.stack([first[mention, role], last[mention, role] + 1], axis=1).astype(np.int64)
    return Arguments(
        mention, role, pieces.characters_of(words + pieces.sentence_words[triggers.sentence[mention], None])
    )
