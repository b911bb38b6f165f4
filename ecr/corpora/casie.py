"""CASIE (Satyapanich, Ferraro and Finin 2020): security events in news. With no licence, it is for experiments only."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from ecr.corpora.conventions import roles_by_name
from ecr.corpora.files import blaming, read_text
from ecr.corpora.labelling import from_text, quoted_span, realis_named, with_arguments
from ecr.document import Document, MentionLabel, Span
from ecr.event_types import NO_TYPE

_SPLITS = {8: "dev", 9: "test"}
_SAME_TEXT = {"1554": "1530"}
_DRIFTS = (0, -1, 1, -2, 2)
_ROLES = roles_by_name(
    {
        "arg0": "Attacker Discoverer Releaser",
        "arg1": "Compromised-Data Victim Vulnerability",
        "time": "Time",
        "place": "Place",
    }
)


def read_casie(root: Path, split: str, *, own_types: bool = False) -> Iterator[Document]:
    """Of every ten articles in numeric order, the ninth is dev and the tenth is test. Copies share a split."""
    files = (path for path in (root / "casie" / "annotation").iterdir() if re.fullmatch(r"\d+\.json", path.name))
    paths = sorted(files, key=lambda path: int(path.stem))
    splits = {path.stem: _SPLITS.get(position % 10, "train") for position, path in enumerate(paths)}
    for path in paths:
        if split == splits.get(_SAME_TEXT.get(path.stem, path.stem), splits[path.stem]):
            with blaming(path):
                document = _read_article(f"casie/{path.stem}", orjson.loads(read_text(path)), own_types)
            yield document


def _read_article(name: str, article: dict[str, Any], own_types: bool) -> Document:
    """An article is not judged if one of its triggers cannot be found."""
    text, hoppers = article["content"], article["cyberevent"]["hopper"]
    events = [(event, f"h{number}") for number, hopper in enumerate(hoppers) for event in hopper["events"]]
    labels = [_label(text, event, chain, own_types) for event, chain in events]
    return from_text(name, text, list(filter(None, labels)), [(0, len(text))] if all(labels) else [])


def _label(text: str, event: dict[str, Any], chain: str, own_types: bool) -> MentionLabel | None:
    if not (trigger := _anchor(text, event["nugget"])):
        return None
    ace_type = None if event["subtype"] == "Ransom" else NO_TYPE  # To pay a ransom is ACE's Transfer-Money.
    event_type = event["subtype"] if own_types else ace_type
    arguments = [(_ROLES.get(a["role"]["type"], "other"), _anchor(text, a)) for a in event.get("argument", ())]
    label = MentionLabel(*trigger, type=event_type, chain=chain, realis=realis_named(event.get("realis")))
    return with_arguments(label, arguments)


def _anchor(text: str, label: dict[str, Any]) -> Span | None:
    """Where a label's words are, at or just beside its offset."""
    words, starts = label["text"], (label["startOffset"] + drift for drift in _DRIFTS)
    return next((quoted_span(text, i, i + len(words)) for i in starts if i >= 0 and text.startswith(words, i)), None)
