"""Distillation: a trained model labels whatever a corpus leaves unlabelled."""

from collections.abc import Sequence
from dataclasses import replace

from ecr.document import ArgumentLabel, Document, MentionLabel
from ecr.event_types import NO_TYPE
from ecr.inference.engine import Engine
from ecr.inference.results import Article, Mention


def taught(documents: Sequence[Document], teacher: Engine) -> list[Document]:
    articles = teacher.resolve(replace(document, mentions=None, judged=()) for document in documents)
    return [completed(document, article) for document, article in zip(documents, articles, strict=True)]


def completed(document: Document, article: Article) -> Document:
    """The corpus's own labels all stand. A new mention joins the corpus's chain if the teacher links it to one."""
    own = {(label.start, label.end): label for label in document.mentions or ()}
    settled = [*own, *document.judged]
    chains: dict[int, str] = {}
    for mention in article.mentions:
        if (label := own.get((mention.start, mention.end))) and label.chain:
            chains.setdefault(mention.chain, label.chain)
    labels = dict(own)
    for mention in article.mentions:
        span = mention.start, mention.end
        if span in own or not any(start < mention.end and mention.start < end for start, end in settled):
            chain = chains.get(mention.chain, f"taught/{mention.chain}")
            labels[span] = _filled(own.get(span, MentionLabel(*span)), mention, chain)
    return replace(document, mentions=tuple(labels[span] for span in sorted(labels)), judged=((0, len(document.text)),))


def _filled(label: MentionLabel, mention: Mention, chain: str) -> MentionLabel:
    arguments = tuple(ArgumentLabel(argument.role, argument.start, argument.end) for argument in mention.arguments)
    return replace(
        label,
        type=mention.type or NO_TYPE if label.type is None else label.type,
        arguments=arguments if label.arguments is None else label.arguments,
        chain=label.chain or chain,
    )
