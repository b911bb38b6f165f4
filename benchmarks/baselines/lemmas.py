"""Same-lemma matching: mentions of one article share a chain if their words have the same lemmas."""

from collections.abc import Sequence
from dataclasses import replace

import simplemma

from ecr.metrics.answers import Answer, Answers

PARTS = {"first word": slice(1), "last word": slice(-1, None), "all words": slice(None)}
"""The ways to compare triggers that are phrases."""


def lemmas(trigger: str, part: str) -> tuple[str, ...]:
    return tuple(simplemma.lemmatize(word, lang="en") for word in trigger.lower().split()[PARTS[part]])


def chained_by_lemma(answers: Answers, part: str) -> Answers:
    """The same mentions, in other chains."""

    def chained(side: Sequence[Answer]) -> list[Answer]:
        chains: dict[tuple[str, ...], int] = {}
        return [
            Answer(document, [replace(m, chain=chains.setdefault(lemmas(m.trigger, part), len(chains))) for m in found])
            for document, found in side
        ]

    return replace(answers, predicted=chained(answers.predicted), gold=chained(answers.gold))
