"""Turns a batch's arrays into articles."""

import numpy as np

from ecr.document import ROLES
from ecr.inference.extract import Extraction
from ecr.inference.results import Argument, Article, Mention
from ecr.ragged import Ints


def assemble_articles(extraction: Extraction, chains: Ints) -> list[Article]:
    texts, found = extraction.texts, extraction.mentions
    owners = found.triggers.article.tolist()
    origins = found.text_starts[found.triggers.article][:, None]
    arguments: list[list[Argument]] = [[] for _ in owners]
    for mention, role, start, end in found.arguments.rows.tolist():
        origin = int(origins[mention, 0])
        start, end = start - origin, end - origin
        arguments[mention].append(Argument(ROLES[role], start, end, texts[owners[mention]][start:end]))

    mentions: list[list[Mention]] = [[] for _ in texts]
    numbers: list[dict[int, int]] = [{} for _ in texts]
    spans = (np.hstack([found.triggers.characters, found.sentences]) - origins).tolist()
    for row, (owner, chain, score) in enumerate(zip(owners, chains.tolist(), found.scores.tolist(), strict=True)):
        start, end, sentence_start, sentence_end = spans[row]
        mentions[owner].append(
            Mention(
                start=start,
                end=end,
                trigger=texts[owner][start:end],
                type=found.types[row],
                score=round(score, 3),
                core_sentence=found.core_sentences[row],
                arguments=tuple(arguments[row]),
                chain=numbers[owner].setdefault(chain, len(numbers[owner])),
                sentence_start=min(sentence_start, start),
                sentence_end=max(sentence_end, end),
            )
        )
    return [Article(text, tuple(rows)) for text, rows in zip(texts, mentions, strict=True)]
