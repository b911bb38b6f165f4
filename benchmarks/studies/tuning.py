"""Chooses a model's thresholds on dev."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.inference.results import Article
from ecr.metrics.answers import Answers, collect_answers, predicted_answers
from ecr.metrics.coreference import score_chains
from ecr.models.folder import ModelFiles

TRIGGER_THRESHOLDS, LINK_THRESHOLDS = (0.2, 0.3, 0.4, 0.5), range(-5, 4)


def tuned(files: ModelFiles, dev: list[Document]) -> tuple[ModelFiles, Answers]:
    """The model with the thresholds that give the best CoNLL, and its answers with those.

    A corpus that judges no text is scored on gold mentions, and so decides only the link threshold.
    """
    engine, config = Engine(files), files.card.config
    is_judged = any(document.judged for document in dev)

    def attempts(trigger: float) -> Iterator[tuple[Any, Answers]]:
        encode = cache(lambda documents: list(engine.encode(engine.extract(documents))))

        def resolve(documents: Sequence[Document]) -> Iterator[Article]:
            return (article for batch in engine.score(encode(tuple(documents))) for article in batch.articles())

        for link in LINK_THRESHOLDS:
            thresholds = config.thresholds.model_copy(update={"trigger": trigger, "link": float(link)})
            engine.network.config = config.model_copy(update={"thresholds": thresholds})
            if is_judged:
                yield engine.network.config, Answers("triggers", predicted_answers(resolve, dev), [])
            else:
                yield engine.network.config, collect_answers(resolve, dev)

    triggers = TRIGGER_THRESHOLDS if is_judged else [config.thresholds.trigger]
    best, answers = max((one for trigger in triggers for one in attempts(trigger)), key=lambda one: conll(one[1]))
    return replace(files, card=files.card.model_copy(update={"config": best})), answers


def conll(answers: Answers) -> float:
    """On predicted mentions, or else on gold ones."""
    articles = answers.chains("predicted") or answers.chains("gold")
    return score_chains((article.key, article.response) for article in articles).conll
