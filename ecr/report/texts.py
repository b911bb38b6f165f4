"""Chooses the reports whose text the page holds, and renders them."""

import base64
import gzip
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecr.archive.finished import Run
from ecr.archive.tables import read_table
from ecr.inference.results import Argument, Article, Mention
from ecr.ragged import ranks_within
from ecr.report.article import article_body
from ecr.report.gathering import read_ahead
from ecr.report.markup import clipped
from ecr.report.reports import Report

MOST_TEXTS = 2000
MOST_BYTES = 16_000_000
MOST_MENTIONS_READ = 8_000_000
_QUOTE_MARGIN = 110
_COLUMNS = [
    *("article_id", "chain_id", "start", "end", "trigger", "type", "score", "core_sentence", "arguments"),
    *("sentence_start", "sentence_end"),
]


class Text(NamedTuple):
    packed: str
    """Its HTML, gzipped and in base 64. The browser unpacks only what the reader opens."""
    opening: str
    chains: dict[str, int]
    """The number of each listed chain in that HTML."""
    quotes: dict[str, tuple[str, str, str]]
    """The first trigger of each listed chain, between the words around it."""


def render_texts(run: Run, links: pa.Table, reports: dict[str, Report]) -> dict[str, Text]:
    listed = defaultdict(list)
    for article_id, chain_id in zip(links["article_id"].to_pylist(), links["chain_id"].to_pylist(), strict=True):
        listed[article_id].append(chain_id)
    texts, spent = {}, 0
    for article_id, text, mentions in _sources(run, _wanted(run, links, reports)):
        texts[article_id] = _rendered(text or "", mentions, listed[article_id])
        if (spent := spent + len(texts[article_id].packed)) > MOST_BYTES:
            break
    return texts


def _wanted(run: Run, links: pa.Table, reports: dict[str, Report]) -> dict[int, list[str]]:
    """Article ids by part, the most wanted first: one for many events, and more for the leading ones.

    A part is read whole. So once enough parts have been chosen, only reports that are in them are added.
    """
    events = links["event"].to_numpy()
    order = np.argsort((events + 1) * (ranks_within(events) + 1) ** 2, kind="stable")
    most_parts = MOST_MENTIONS_READ * len(run.parts) / max(run.manifest.totals["mentions"], 1)
    wanted: dict[int, list[str]] = {}
    count = 0
    for article_id in dict.fromkeys(links["article_id"].take(order).to_pylist()):
        part = reports[article_id].part
        if count < MOST_TEXTS and (part in wanted or len(wanted) < most_parts):
            wanted.setdefault(part, []).append(article_id)
            count += 1
    return wanted


def _sources(run: Run, wanted: dict[int, list[str]]) -> Iterator[tuple[str, str | None, pa.Table]]:
    """Each article's id, text and mentions."""

    def read(number: int) -> list[tuple[str, str | None, pa.Table]]:
        if not (part := run.parts[number]).mentions:
            return []
        articles, mentions = (
            table.filter(pc.is_in(table["article_id"], pa.array(wanted[number])))
            for table in (read_table(part.articles, ["article_id", "text"]), read_table(part.mentions, _COLUMNS))
        )
        return [
            (row["article_id"], row["text"], mentions.filter(pc.equal(mentions["article_id"], row["article_id"])))
            for row in articles.to_pylist()
        ]

    return (source for sources in read_ahead(read, wanted) for source in sources)


def _rendered(text: str, rows: pa.Table, listed: list[str]) -> Text:
    numbers: dict[str, int] = {}
    mentions = []
    for row in rows.drop_columns("article_id").to_pylist():
        row["chain"] = numbers.setdefault(row.pop("chain_id"), len(numbers))
        row["arguments"] = tuple(
            Argument(**span | {"text": span["text"] or _offsets(span)}) for span in row["arguments"]
        )
        row["trigger"], row["core_sentence"] = row["trigger"] or _offsets(row), row["core_sentence"] or ""
        mentions.append(Mention(**row))
    article = Article(text, tuple(mentions))
    chains = {chain_id: numbers[chain_id] for chain_id in listed if chain_id in numbers}
    groups = article.chains
    quotes = {chain_id: _quote(text, groups[number][0]) for chain_id, number in chains.items() if text}
    packed = gzip.compress(article_body(article, set(chains.values())).encode(), mtime=0, compresslevel=6)
    return Text(base64.b64encode(packed).decode(), clipped(text.lstrip().partition("\n")[0], 90), chains, quotes)


def _offsets(span: dict[str, int]) -> str:
    """Stands for words that `--omit-text` removed."""
    return f"characters {span['start']}–{span['end']}"


def _quote(text: str, mention: Mention) -> tuple[str, str, str]:
    before, after = text[mention.sentence_start : mention.start], text[mention.end : mention.sentence_end]
    if len(before) > _QUOTE_MARGIN:
        before = "…" + before[-_QUOTE_MARGIN:].split(" ", 1)[-1]
    if len(after) > _QUOTE_MARGIN:
        after = after[:_QUOTE_MARGIN].rsplit(" ", 1)[0] + "…"
    return before, clipped(mention.trigger), after
