"""Scores a model's results against a corpus, on whatever that corpus labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from ecr.document import ArgumentLabel, Document, MentionLabel, Span
from ecr.event_types import NO_TYPE
from ecr.inference.results import Argument, Article, Mention
from ecr.metrics.coreference import conll_interval, score_chains, without_singletons
from ecr.metrics.scores import Score
from ecr.metrics.spans import score_spans

Resolve = Callable[[Sequence[Document]], Iterable[Article]]


def evaluate(resolve: Resolve, documents: Sequence[Document]) -> dict[str, float]:
    """Chains are scored within each article. Types and arguments are scored on the corpus's own triggers."""
    scores: dict[str, float] = {}
    if judged := [document for document in documents if document.judged]:
        articles = resolve([Document(document.id, document.text) for document in judged])
        found = [_judged_mentions(*both) for both in zip(judged, articles, strict=True)]
        scores |= _named("trigger", score_spans(_spans([d.mentions or () for d in judged]), _spans(found)))
        scores |= _chain_scores("conll_predicted", judged, found)

    given = [article.mentions for article in resolve([triggers_only(document) for document in documents])]
    scores |= _chain_scores("conll_gold", documents, given)
    pairs = [
        (label, by_span[label.start, label.end])
        for document, mentions in zip(documents, given, strict=True)
        for by_span in [{(mention.start, mention.end): mention for mention in mentions}]
        for label in document.mentions or ()
    ]
    return scores | _type_scores(pairs) | _argument_scores(pairs)


def triggers_only(document: Document) -> Document:
    return replace(document, mentions=tuple(MentionLabel(label.start, label.end) for label in document.mentions or ()))


def _judged_mentions(document: Document, article: Article) -> list[Mention]:
    return [m for m in article.mentions if any(start <= m.start < end for start, end in document.judged)]


def _spans(mentions: Sequence[Sequence[Mention | MentionLabel]]) -> set[tuple[int, Span]]:
    return {(number, (mention.start, mention.end)) for number, rows in enumerate(mentions) for mention in rows}


def _chain_scores(name: str, documents: Sequence[Document], found: Sequence[Sequence[Mention]]) -> dict[str, float]:
    """A mention whose chain the corpus does not know is left out on both sides."""
    sides = []
    for document, mentions in zip(documents, found, strict=True):
        key = {(label.start, label.end): label.chain for label in document.mentions or ()}
        response = {(m.start, m.end): m.chain for m in mentions if key.get((m.start, m.end), "") is not None}
        sides.append(({span: chain for span, chain in key.items() if chain is not None}, response))
    if not any(key for key, _ in sides):
        return {}
    linked = [(without_singletons(key), without_singletons(response)) for key, response in sides]
    low, high = conll_interval(sides)
    return {
        name: score_chains(sides).conll,
        f"{name}_low": low,
        f"{name}_high": high,
        f"{name}_no_singletons": score_chains(linked).conll,
    }


def _type_scores(pairs: Sequence[tuple[MentionLabel, Mention]]) -> dict[str, float]:
    hits = {
        "type_right": [mention.type == label.type for label, mention in pairs if label.type],
        "no_type_right": [mention.type is None for label, mention in pairs if label.type == NO_TYPE],
    }
    return {name: fmean(rows) for name, rows in hits.items() if rows}


def _argument_scores(pairs: Sequence[tuple[MentionLabel, Mention]]) -> dict[str, float]:
    """An argument is right if it overlaps one of the same role, since corpora disagree on where a phrase ends."""
    sides = [
        (label.arguments, [argument for argument in mention.arguments if argument.role not in label.unknown_roles])
        for label, mention in pairs
        if label.arguments is not None
    ]
    recalled = [_overlaps(argument, found) for key, found in sides for argument in key]
    correct = [_overlaps(argument, key) for key, found in sides for argument in found]
    score = Score.from_counts(sum(recalled), len(recalled), sum(correct), len(correct))
    return _named("argument", score) if recalled else {}


def _overlaps(one: Argument | ArgumentLabel, others: Iterable[Argument | ArgumentLabel]) -> bool:
    return any(one.role == other.role and one.start < other.end and other.start < one.end for other in others)


def _named(name: str, score: Score) -> dict[str, float]:
    return {f"{name}_recall": score.recall, f"{name}_precision": score.precision, f"{name}_f1": score.f1}


def format_scores(scores: dict[str, float]) -> str:
    return "\n".join(f"{name:32}{100 * score:6.1f}" for name, score in scores.items())
