"""WikiEvents (Li, Ji and Han 2021): typed triggers in news articles, with the head words of their arguments."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecr.corpora.conventions import Candidate, in_text_order, join_split_tokens, label_mention, roles_by_name, undecided
from ecr.corpora.files import read_json_lines
from ecr.corpora.labelling import token_span
from ecr.document import Document, Span
from ecr.event_types import NO_TYPE

# By a prefix of the source's type. A type that is not here is unclear.
_ACE_TYPES = {
    "Cognitive": NO_TYPE,
    "Conflict.Attack": "Conflict.Attack",
    "Conflict.Demonstrate.Unspecified": "Conflict.Demonstrate",
    "Contact.Contact.Broadcast": NO_TYPE,
    "Contact.RequestCommand.Broadcast": NO_TYPE,
    "Contact.ThreatenCoerce.Broadcast": NO_TYPE,
    "Disaster": NO_TYPE,
    "Justice.Acquit": "Justice.Acquit",
    "Justice.ArrestJailDetain": "Justice.Arrest-Jail",
    "Justice.ChargeIndict": "Justice.Charge-Indict",
    "Justice.Convict": "Justice.Convict",
    "Justice.InvestigateCrime": NO_TYPE,
    "Justice.ReleaseParole": "Justice.Release-Parole",
    "Justice.Sentence": "Justice.Sentence",
    "Justice.TrialHearing": "Justice.Trial-Hearing",
    "Life.Die": "Life.Die",
    "Life.Injure": "Life.Injure",
    "Movement.Transportation": "Movement.Transport",
    "Personnel.EndPosition": "Personnel.End-Position",
    "Personnel.StartPosition": "Personnel.Start-Position",
}
_ROLES = roles_by_name(
    {
        "arg0": "Attacker Communicator Demonstrator Impeder Injurer Investigator Jailer JudgeCourt Killer Perpetrator "
        "Transporter",
        "arg1": "AcquiredEntity Artifact Defendant Detainee PassengerArtifact Patient Target Victim",
        "place": "Destination Place",
        "other": "Instrument Origin PaymentBarter Vehicle",
    }
)


def read_wikievents(root: Path, split: str) -> Iterator[Document]:
    """All articles are dev. Only the source's types are marked, so nothing is judged."""
    if split == "dev":
        yield from read_json_lines(root / "wikievents" / "dev.jsonl", _read_article)


def _read_article(article: dict[str, Any]) -> Document:
    text, offsets = join_split_tokens([token for token, _, _ in tokens] for tokens, _ in article["sentences"])
    entities = {entity["id"]: entity for entity in article["entity_mentions"]}
    mentions = (
        label_mention(
            text,
            offsets,
            token_span(event["trigger"], offsets),
            _candidates(event, entities, offsets),
            _ace_type(event["event_type"]),
        )
        for event in article["event_mentions"]
    )
    return Document(f"wikievents/{article['doc_id']}", text, in_text_order(mentions))


def _ace_type(source_type: str) -> str | None:
    return next((ace_type for prefix, ace_type in _ACE_TYPES.items() if source_type.startswith(prefix)), None)


def _candidates(event: dict[str, Any], entities: dict[str, Any], offsets: list[Span]) -> Iterator[Candidate]:
    for argument in event["arguments"]:
        entity = entities[argument["entity_id"]]
        if role := _ROLES.get(argument["role"]):
            is_near = entity["sent_idx"] == event["trigger"]["sent_idx"]
            yield role, token_span(entity, offsets) if is_near else None
        else:
            yield from undecided("arg0", "arg1")
    # The source marks no times, and no participant that is not an entity, such as a charge or a message.
    yield from undecided("time", "arg1", "other")
