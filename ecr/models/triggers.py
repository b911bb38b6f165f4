"""Finds triggers by tagging each word as outside, beginning or inside one."""

import numpy as np
from torch import Tensor

from ecr.models.classifier import UNLABELLED
from ecr.models.tensors import to_host
from ecr.ragged import Floats, Ints, covered
from ecr.text.pieces import Pieces, Spans

_OUTSIDE, _BEGIN, _INSIDE = range(3)


def gold_tags(pieces: Pieces, triggers: Spans, judged: Spans) -> Ints:
    """Each word's tag. Words outside `judged` have none."""
    count = len(pieces.word_bounds) - 1
    tags = np.where(covered(count, triggers.words), _INSIDE, _OUTSIDE)
    tags[triggers.words[:, 0]] = _BEGIN
    return np.where(covered(count, judged.words), tags, UNLABELLED)


def decode_triggers(logits: Tensor, pieces: Pieces, threshold: float) -> tuple[Ints, Floats]:
    """The triggers' character ranges, and for each the probability that its first word is in a trigger."""
    chances = to_host(logits.softmax(-1))
    scores = 1 - chances[:, _OUTSIDE]
    is_trigger = scores > threshold
    continues = is_trigger & np.roll(is_trigger, 1) & (chances[:, _INSIDE] > chances[:, _BEGIN])
    continues[pieces.sentence_words[:-1]] = False
    first = np.flatnonzero(is_trigger & ~continues)
    stop = np.flatnonzero(is_trigger & ~np.roll(continues, -1)) + 1
    characters = pieces.characters_of(np.stack([first, stop], axis=1))
    has_word = np.array([any(map(str.isalnum, pieces.text[start:end])) for start, end in characters.tolist()], bool)
    return characters[has_word], scores[first][has_word]
