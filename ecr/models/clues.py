"""What can be said of two mentions without training: shared words, shared arguments and distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import Stemmer
import torch
from torch import Tensor
from torch.nn import functional

from ecr.document import ROLES
from ecr.models.arguments import Arguments
from ecr.models.core import LONGEST_SLOT
from ecr.models.labels import number_names
from ecr.models.tensors import beside, mean_of_spans, take
from ecr.ragged import Ints, excerpts, row_of
from ecr.text.pieces import Pieces, Spans

_DISTANCE_STEPS = 1, 2, 3, 5, 9, 17
DISTANCES = len(_DISTANCE_STEPS) + 1
_PARTS = len(ROLES) + 3
FEATURES = DISTANCES + 4 + 3 * _PARTS + 2
_LONGEST_SENTENCE = 128


@dataclass(frozen=True)
class Clues:
    """A row for each mention."""

    stem: Tensor
    sentence: Tensor
    """Counted from the article's start."""
    words: Tensor
    """Unit vectors of the trigger, each role, all roles together and the sentence. An empty role's is zero."""

    @classmethod
    def gather(cls, table: Tensor, pieces: Pieces, triggers: Spans, arguments: Arguments) -> Self:
        """`table` is the encoder's fixed vector for each piece."""
        stemmer = Stemmer.Stemmer("english")
        phrases = excerpts(pieces.text, triggers.characters)
        stems = {phrase: " ".join(stemmer.stemWords(phrase.lower().split())) for phrase in set(phrases)}

        words = table.new_zeros(len(triggers), _PARTS, table.shape[1], dtype=torch.float32)
        words[:, 0] = mean_of_spans(table, triggers.pieces, LONGEST_SLOT, pieces.ids)
        fillers = mean_of_spans(table, pieces.locate(arguments.characters).pieces, LONGEST_SLOT, pieces.ids)
        words.flatten(0, 1).index_add_(0, beside(table, arguments.mention * _PARTS + arguments.role + 1), fillers)
        words[:, -2] = words[:, 1:-2].sum(1)
        sentences = pieces.sentence_bounds[np.add.outer(triggers.sentence, [0, 1])]
        words[:, -1] = mean_of_spans(table, sentences, _LONGEST_SENTENCE, pieces.ids)
        opening = row_of(pieces.sentence_bounds, pieces.article_bounds[triggers.article])
        words /= words.norm(dim=-1, keepdim=True).clamp(min=1e-8)
        return cls(
            beside(table, number_names(map(stems.get, phrases))), beside(table, triggers.sentence - opening), words
        )

    def distance(self, later: Tensor, earlier: Tensor) -> Tensor:
        """In sentences, on a coarse scale."""
        return torch.bucketize(self.sentence[later] - self.sentence[earlier], self._steps, right=True)

    @cached_property
    def _steps(self) -> Tensor:
        return beside(self.words, np.array(_DISTANCE_STEPS))

    @cached_property
    def _is_filled(self) -> Tensor:
        return self.words.any(-1)

    def features(self, later: Ints, earlier: Ints) -> Tensor:
        ours, theirs = take(self.words, later), take(self.words, earlier)
        i, j = beside(ours, later), beside(ours, earlier)
        flags = [self.stem[i] == self.stem[j], self.sentence[i] < 3, self.sentence[j] == 0, self.sentence[j] < 3]
        columns = [
            functional.one_hot(self.distance(i, j), DISTANCES),
            torch.stack(flags, dim=1),
            (ours * theirs).sum(-1),
            self._is_filled[i],
            self._is_filled[j],
            # Whether one mention's arguments appear in the other's sentence.
            (ours[:, -2:] * theirs[:, -2:].flip(1)).sum(-1),
        ]
        return torch.cat([column.float() for column in columns], dim=1)
