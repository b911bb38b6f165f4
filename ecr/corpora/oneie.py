"""The JSON Lines of OneIE: ACE or ERE, converted to one tokenised sentence a line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ecr.corpora.ace_scheme import ace_role, ace_type
from ecr.corpora.files import read_json_lines
from ecr.corpora.labelling import TokenSentence, from_tokens, token_span, with_arguments
from ecr.document import Document, MentionLabel, Role

# From ACE an id ends in "EV3-1", and from ERE in "3-1". From DyGIE++ it ends in "EV3", and the chain is lost.
_CHAIN = re.compile(r"([^-]+)-\d+$")
_VALUE_ROLES: frozenset[Role] = frozenset({"time", "other"})


def read_oneie(root: Path, split: str) -> Iterator[Document]:
    """The converter drops times and values by default, so their roles are unknown in a file that has no time."""
    rows = list(read_json_lines(root / "oneie" / f"{split}.oneie.json", _read_sentence))
    has_values = any(a.role == "time" for _, (_, mentions) in rows for m in mentions for a in m.arguments or ())
    documents: dict[str, list[TokenSentence]] = defaultdict(list)
    for name, (tokens, mentions) in rows:
        documents[name].append((tokens, mentions if has_values else list(map(_without_values, mentions))))
    return (from_tokens(name, sentences) for name, sentences in documents.items())


def _read_sentence(sentence: dict[str, Any]) -> tuple[str, TokenSentence]:
    tokens = list(map(str.strip, sentence["tokens"]))
    entities = {entity["id"]: token_span(entity, tokens) for entity in sentence["entity_mentions"]}
    mentions = []
    for event in sentence["event_mentions"]:
        event_type, chain = ace_type(event["event_type"]), _CHAIN.search(event["id"])
        label = MentionLabel(*token_span(event["trigger"], tokens), type=event_type, chain=chain[1] if chain else None)
        arguments = [(ace_role(a["role"], event_type), entities[a["entity_id"]]) for a in event["arguments"]]
        mentions.append(with_arguments(label, arguments))
    return f"oneie/{sentence['doc_id']}", (tokens, mentions)


def _without_values(mention: MentionLabel) -> MentionLabel:
    return replace(mention, unknown_roles=_VALUE_ROLES - {argument.role for argument in mention.arguments or ()})
