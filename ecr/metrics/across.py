"""Scores events across articles, with a whole split as one pool and no topics given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ecr.choices import Given
from ecr.document import Document
from ecr.inference.resolved import Resolved
from ecr.inference.results import Article
from ecr.linking.corpus import ResolvedCorpus
from ecr.linking.linker import Linker
from ecr.metrics.answers import SETTINGS, collect_answers
from ecr.metrics.coreference import score_chains, without_singletons
from ecr.ragged import Floats

Batches = Callable[[Iterable[Document]], Iterable[Resolved]]


def evaluate_across(
    batches: Batches, linker: Linker, basis: Floats | None, documents: Sequence[Document], given: Given = "triggers"
) -> dict[str, float]:
    answers = collect_answers(partial(_linked, batches, linker, basis), documents, given)
    scores: dict[str, float] = {}
    for setting in SETTINGS:
        if articles := answers.chains(setting):
            key, response = (
                {(article.name, span): event for article in articles for span, event in getattr(article, side).items()}
                for side in ("key", "response")
            )
            pooled = score_chains([(key, response)])
            linked = score_chains([(without_singletons(key), without_singletons(response))])
            scores |= {f"across_conll_{setting}": pooled.conll, f"across_conll_{setting}_no_singletons": linked.conll}
            scores |= {f"across_{name}_{setting}": getattr(pooled, name).f1 for name in ("muc", "b3", "ceafe")}
    return scores


def _linked(batches: Batches, linker: Linker, basis: Floats | None, documents: Sequence[Document]) -> Iterator[Article]:
    """Articles whose mentions' `chain` is their event."""
    resolved = list(batches(documents))
    corpus = ResolvedCorpus.of(documents, resolved)
    events = corpus.events(linker, basis)
    numbers = map(events.__getitem__, corpus.mentions["chain_id"].to_pylist())
    for article in (article for batch in resolved for article in batch.articles()):
        yield replace(article, mentions=tuple(replace(mention, chain=next(numbers)) for mention in article.mentions))
