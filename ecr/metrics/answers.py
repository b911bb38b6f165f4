"""Runs a model on a corpus, once with the gold mentions and once without. Scores and files both come from this."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

from ecr.choices import Given
from ecr.document import Document, MentionLabel, Span
from ecr.inference.results import Article, Mention

Resolve = Callable[[Sequence[Document]], Iterable[Article]]
Setting = Literal["predicted", "gold"]
SETTINGS: tuple[Setting, ...] = get_args(Setting)

SpanChains = Mapping[Span, Hashable]


class Answer(NamedTuple):
    document: Document
    mentions: Sequence[Mention]


class ArticleChains(NamedTuple):
    name: str
    """Unique, and free of spaces and of anything that a scorer's file treats as special."""
    text: str
    key: SpanChains
    response: SpanChains


@dataclass(frozen=True)
class Answers:
    given: Given
    predicted: Sequence[Answer]
    """The mentions that the model found, in the stretches where the corpus marks every trigger."""
    gold: Sequence[Answer]

    def chains(self, setting: Setting) -> list[ArticleChains]:
        """Each article's two sides, or nothing if the corpus labels no chain that this setting could be scored on."""
        answers = {"predicted": self.predicted, "gold": self.gold}[setting]
        names = _unique_names([answer.document for answer in answers])
        articles = [_both_sides(name, *answer) for name, answer in zip(names, answers, strict=True)]
        return articles if any(article.key for article in articles) else []


def collect_answers(resolve: Resolve, documents: Sequence[Document], given: Given = "triggers") -> Answers:
    predicted = predicted_answers(resolve, documents)
    resolved = resolve([replace(d, mentions=tuple(_shown(m, given) for m in d.mentions or ())) for d in documents])
    gold = [Answer(document, article.mentions) for document, article in zip(documents, resolved, strict=True)]
    return Answers(given, predicted, gold)


def predicted_answers(resolve: Resolve, documents: Sequence[Document]) -> list[Answer]:
    judged = [document for document in documents if document.judged]
    found = resolve([replace(d, mentions=None, judged=()) for d in judged]) if judged else []
    return [Answer(d, _judged_mentions(d, article)) for d, article in zip(judged, found, strict=True)]


def _judged_mentions(document: Document, article: Article) -> list[Mention]:
    return [m for m in article.mentions if any(start <= m.start < end for start, end in document.judged)]


def _shown(label: MentionLabel, given: Given) -> MentionLabel:
    event_type = None if given == "triggers" else label.type
    return MentionLabel(label.start, label.end, event_type, label.arguments if given == "arguments" else None)


def _both_sides(name: str, document: Document, mentions: Sequence[Mention]) -> ArticleChains:
    """A mention whose chain the corpus does not know is left out on both sides."""
    labelled = {(label.start, label.end): label.chain for label in document.mentions or ()}
    key = {span: chain for span, chain in labelled.items() if chain is not None}
    response = {(m.start, m.end): m.chain for m in mentions if labelled.get((m.start, m.end), "") is not None}
    return ArticleChains(name, document.text, key, response)


def _unique_names(documents: Sequence[Document]) -> list[str]:
    names = [re.sub(r"[^\w./-]", "_", document.id) or "_" for document in documents]
    return names if len(set(names)) == len(names) else [f"{number}_{name}" for number, name in enumerate(names, 1)]
