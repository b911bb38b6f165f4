"""The Gun Violence Corpus (Vossen et al. 2018, as converted by Zhukova et al.): chains over whole articles."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecr.corpora.conventions import in_text_order
from ecr.corpora.spacing import join_sentences
from ecr.document import Document, MentionLabel, Span

_DEV_EVERY = 4
_DATE_SENTENCE = 0
_PARAGRAPH_BREAK = "//n"

_Position = tuple[int, int]
"""A sentence's number, and a token's within it."""


def read_gvc(root: Path, split: str) -> Iterator[Document]:
    """Every fourth incident is dev, and the rest are train. Only gun violence is marked, so nothing is judged."""
    folder = root / "gvc" / "val"
    articles: dict[str, dict[_Position, str]] = defaultdict(dict)
    with (folder / "conll.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            articles[row["topic/subtopic_name/doc"]][int(row["sent_id"]), int(row["token_id"])] = row["token"]
    mentions = defaultdict(list)
    for mention in json.loads((folder / "event_mentions.json").read_bytes()):
        mentions[mention["conll_doc_key"]].append(mention)
    incidents = sorted({key.split("/")[1] for key in articles})
    for key in sorted(articles):
        _, incident, name = key.split("/")
        if split == ("dev" if incidents.index(incident) % _DEV_EVERY == 0 else "train"):
            # The source may cut a title into several sentences, but every mention spells it out, joined by "_".
            title_length = max((len(mention["doc"].split("_")) for mention in mentions[key]), default=0)
            text, offsets = _join_paragraphs(articles[key], title_length)
            yield Document(f"gvc/{incident}/{name}", text, in_text_order(_label(m, offsets) for m in mentions[key]))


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


def _label(mention: dict[str, Any], offsets: dict[_Position, Span]) -> MentionLabel:
    """An incident's "other" cluster lumps together all unrelated incidents, so its members' chains are unknown.

    Generic mentions, cluster 0 of the original corpus, come with an id each and so stay singletons.
    """
    spans = [offsets[mention["sent_id"], number] for number in mention["tokens_number"]]
    chain = None if ".other." in str(mention["description"]) else mention["coref_chain"]
    return MentionLabel(spans[0][0], spans[-1][1], chain=chain)
