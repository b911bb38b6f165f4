"""The Gun Violence Corpus (Vossen et al. 2018, as converted by Zhukova et al.): chains over whole articles."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ecr.corpora.conventions import in_text_order
from ecr.corpora.files import blaming, read_csv, read_text
from ecr.corpora.spacing import join_sentences
from ecr.document import Document, MentionLabel, Span

_DEV_EVERY = 4
_DATE_SENTENCE = 0
_PARAGRAPH_BREAK = "//n"

_Position = tuple[int, int]
"""A sentence's number, and a token's within it."""


class _Mention(NamedTuple):
    tokens: list[_Position]
    chain: str | None
    title_length: int
    """The source may cut a title into several sentences, but every mention spells it out."""


def read_gvc(root: Path, split: str) -> Iterator[Document]:
    """Every fourth incident is dev, and the rest are train. Only gun violence is marked, so nothing is judged."""
    folder = root / "gvc" / "val"
    articles: dict[str, dict[_Position, str]] = defaultdict(dict)
    for key, position, token in read_csv(folder / "conll.csv", _read_token):
        articles[key][position] = token
    mentions = _read_mentions(folder / "event_mentions.json", articles)
    incidents = sorted({key.split("/")[1] for key in articles})
    for key in sorted(articles):
        _, incident, name = key.split("/")
        if split == ("dev" if incidents.index(incident) % _DEV_EVERY == 0 else "train"):
            title_length = max((mention.title_length for mention in mentions[key]), default=0)
            text, offsets = _join_paragraphs(articles[key], title_length)
            labels = (
                MentionLabel(offsets[m.tokens[0]][0], offsets[m.tokens[-1]][1], chain=m.chain) for m in mentions[key]
            )
            yield Document(f"gvc/{incident}/{name}", text, in_text_order(labels), day=_day(articles[key]))


def _day(tokens: dict[_Position, str]) -> date | None:
    try:
        return date.fromisoformat(tokens.get((_DATE_SENTENCE, 0), ""))
    except ValueError:
        return None


def _read_token(row: dict[str, str]) -> tuple[str, _Position, str]:
    if (key := row["topic/subtopic_name/doc"]).count("/") != 2:
        raise ValueError(f"the article is named {key!r}; expected TOPIC/INCIDENT/NAME")
    return key, (int(row["sent_id"]), int(row["token_id"])), row["token"]


def _read_mentions(path: Path, articles: dict[str, dict[_Position, str]]) -> dict[str, list[_Mention]]:
    """The file is one long line, so a bad mention is named by its number."""
    with blaming(path):
        if not isinstance(records := orjson.loads(read_text(path)), list):
            raise ValueError("expected a JSON list of mentions")
    mentions = defaultdict(list)
    for number, record in enumerate(records, 1):
        with blaming(f"{path}, mention {number}"):
            if (key := record["conll_doc_key"]) not in articles:
                raise ValueError(f"conll.csv has no article {key!r}")
            mentions[key].append(_read_mention(record, articles[key]))
    return mentions


def _read_mention(record: dict[str, Any], tokens: dict[_Position, str]) -> _Mention:
    """An incident's "other" cluster lumps together all unrelated incidents, so its members' chains are unknown.

    Generic mentions, cluster 0 of the original corpus, come with an id each and so stay singletons.
    """
    sentence, numbers = record["sent_id"], record["tokens_number"]
    positions = [(sentence, number) for number in numbers]
    words = [tokens.get(position, _PARAGRAPH_BREAK) for position in positions]
    if not words or sentence == _DATE_SENTENCE or _PARAGRAPH_BREAK in words:
        raise ValueError(f"tokens {numbers!r} of sentence {sentence!r} are not words of the article")
    chain = None if ".other." in str(record["description"]) else record["coref_chain"]
    return _Mention(positions, chain, len(record["doc"].split("_")))


def _join_paragraphs(tokens: dict[_Position, str], title_length: int) -> tuple[str, dict[_Position, Span]]:
    paragraphs: list[list[_Position]] = [[]]
    for number, position in enumerate(position for position in tokens if position[0] != _DATE_SENTENCE):
        is_break = tokens[position] == _PARAGRAPH_BREAK
        if is_break or number == title_length:
            paragraphs.append([])
        if not is_break:
            paragraphs[-1].append(position)
    text = ""
    offsets = {}
    for positions in filter(None, paragraphs):
        text += "\n\n" if text else ""
        paragraph, [spans] = join_sentences([[tokens[position] for position in positions]])
        for position, (start, end) in zip(positions, spans, strict=True):
            offsets[position] = len(text) + start, len(text) + end
        text += paragraph
    return text, offsets
