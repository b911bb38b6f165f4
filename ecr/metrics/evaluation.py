"""Scores a model's results against a corpus, on whatever that corpus labels."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from ecr.choices import Given
from ecr.document import ArgumentLabel, Document, MentionLabel, Span
from ecr.event_types import NO_TYPE
from ecr.inference.results import Argument, Mention
from ecr.metrics.answers import Answer, Answers, Resolve, Setting, collect_answers
from ecr.metrics.bootstrap import RunCounts, conll_interval
from ecr.metrics.coreference import count_chains, score_chains, score_counts, without_singletons
from ecr.metrics.scores import Score
from ecr.metrics.spans import score_spans


def evaluate(resolve: Resolve, documents: Sequence[Document], given: Given = "triggers") -> dict[str, float]:
    """Runs a model and scores it. `given` says how much of the labels the model gets along with the gold mentions."""
    return score_answers(collect_answers(resolve, documents, given))


def score_answers(answers: Answers) -> dict[str, float]:
    """Chains are scored within each article. Types and arguments are scored on the corpus's triggers, unless given."""
    scores = _trigger_scores(answers.predicted) | _chain_scores(answers, "predicted") | _chain_scores(answers, "gold")
    pairs = [
        (label, by_span[label.start, label.end])
        for document, mentions in answers.gold
        for by_span in [{(mention.start, mention.end): mention for mention in mentions}]
        for label in document.mentions or ()
    ]
    if answers.given == "triggers":
        scores |= _type_scores(pairs)
    if answers.given != "arguments":
        scores |= _argument_scores(pairs)
    return scores


def document_counts(answers: Answers, setting: Setting) -> RunCounts:
    """What `paired_difference` needs of a run, in a form that JSON can hold. Empty if the setting has no chains."""
    articles = answers.chains(setting)
    counts = count_chains((article.key, article.response) for article in articles)
    return {article.name: table for article, table in zip(articles, counts.tolist(), strict=True)}


def _trigger_scores(answers: Sequence[Answer]) -> dict[str, float]:
    key = _spans(answer.document.mentions or () for answer in answers)
    response = _spans(answer.mentions for answer in answers)
    return _named("trigger", score_spans(key, response)) if answers else {}


def _spans(mentions: Iterable[Sequence[Mention | MentionLabel]]) -> set[tuple[int, Span]]:
    return {(number, (mention.start, mention.end)) for number, rows in enumerate(mentions) for mention in rows}


def _chain_scores(answers: Answers, setting: Setting) -> dict[str, float]:
    if not (sides := [(article.key, article.response) for article in answers.chains(setting)]):
        return {}
    counts = count_chains(sides)
    scores, (low, high) = score_counts(counts), conll_interval(counts)
    linked = score_chains((without_singletons(key), without_singletons(response)) for key, response in sides)
    return {
        f"conll_{setting}": scores.conll,
        f"conll_{setting}_low": low,
        f"conll_{setting}_high": high,
        f"conll_{setting}_no_singletons": linked.conll,
        f"muc_{setting}": scores.muc.f1,
        f"b3_{setting}": scores.b3.f1,
        f"ceafe_{setting}": scores.ceafe.f1,
        f"blanc_{setting}": scores.blanc.f1,
        f"avg_{setting}": scores.avg,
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
    width = max([30, *map(len, scores)]) + 2
    return "\n".join(f"{name:{width}}{100 * score:6.1f}" for name, score in scores.items())
