"""MAVEN-ERE: triggers and chains in Wikipedia articles, with no arguments."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecr.corpora.files import read_json_lines
from ecr.corpora.geneva import ace_type
from ecr.corpora.labelling import from_tokens
from ecr.document import Document, MentionLabel
from ecr.given import checked_span


def read_maven_ere(root: Path, split: str) -> Iterator[Document]:
    return read_json_lines(root / "maven-ere" / f"{'valid' if split == 'dev' else split}.jsonl", _read_article)


def _read_article(article: dict[str, Any]) -> Document:
    if "event_mentions" in article and "events" not in article:
        raise ValueError("this is the test file, whose labels are withheld; use train or dev")
    sentences: list[tuple[list[str], list[MentionLabel]]] = [(tokens, []) for tokens in article["tokens"]]
    for event in article["events"]:
        for mention in event["mention"]:
            if mention["sent_id"] not in range(len(sentences)):
                raise ValueError(f"no sentence {mention['sent_id']!r}; the article has {len(sentences)}")
            tokens, labels = sentences[mention["sent_id"]]
            first, stop = mention["offset"]
            # GENEVA has only some of MAVEN's types, so a type that it does not map may still be one of ACE's.
            event_type = ace_type(event["type"], mention["trigger_word"].lower()) or None
            labels.append(
                MentionLabel(*checked_span(first, stop, len(tokens), "tokens"), event_type, chain=event["id"])
            )
    return from_tokens(f"maven-ere/{article['id']}", sentences)
