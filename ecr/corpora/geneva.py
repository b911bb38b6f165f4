"""GENEVA (Parekh et al. 2023): typed triggers and their FrameNet arguments, in single sentences."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ecr.corpora.conventions import (
    Candidate,
    has_preposition,
    in_text_order,
    is_thing,
    join_split_tokens,
    label_mention,
    roles_by_name,
    undecided,
)
from ecr.corpora.files import read_json_lines
from ecr.corpora.labelling import token_span
from ecr.document import Document, Role, Span
from ecr.event_types import NO_TYPE

_FILES = {"dev": "val.json", "test": "test.json"}
_STATE_TYPES = re.compile(
    r"Bearing_arms|Confronting_problem|Connect|Containing|Cost|Create_artwork|GetReady|Legality|Openness|Presence|"
    r"Wearing"
)
_MODIFIER = re.compile(r"because|down|due|out|so|sure|thus|together|up|why|[bc]w|\w+(sive|ative|[rc]ial|nal|ic)")
# A source type is often wider than ACE's, so the trigger must also begin in one of these ways. If not, it is unclear.
_ACE_TYPES = {
    "Arrest": ("Justice.Arrest-Jail", ""),
    "Arriving": ("Movement.Transport", "arriv|visit"),
    "Attack": ("Conflict.Attack", ""),
    "Bodily_harm": ("Life.Injure", "injur|wound|hurt"),
    "Change_of_leadership": ("Personnel.Elect", "elect"),
    "Come_together": ("Contact.Meet", "meet|met"),
    "Commerce_buy": ("Transaction.Transfer-Ownership", "buy|bought|purchas"),
    "Commerce_pay": ("Transaction.Transfer-Money", ""),
    "Commerce_sell": ("Transaction.Transfer-Ownership", ""),
    "Communication": ("Contact.Meet", "meeting|talks|conference|summit"),
    "Death": ("Life.Die", "die|dying|death|perish"),
    "Hostile_encounter": ("Conflict.Attack", "wars?$|battle|fighting|clash|combat"),
    "Killing": ("Life.Die", "kill|murder|assassinat|massacre|slaughter|suicide"),
    "Removing": ("Movement.Transport", "evacuat"),
    "Theft": ("Transaction.Transfer-Ownership", "steal|stole|theft"),
    "Traveling": ("Movement.Transport", "travel|trip|journey|visit"),
}
# Some events of these types are ACE events and some are not. All remaining types are outside ACE.
_UNCLEAR_TYPES = re.compile(
    r"Action|Arranging|Becoming_a_member|Bringing|Catastrophe|Cause_to_amalgamate|Committing_crime|Conquering|Creating|"
    r"Damaging|Defending|Departing|Destroying|Earnings_and_losses|Employment|Emptying|Exchange|Getting|Giving|Motion|"
    r"Motion_directional|Preventing_or_letting|Receiving|Request|Revenge|Self_motion|Sending|Supply|Telling|Terrorism|"
    r"Writing"
)
_ROLES = roles_by_name(
    {
        "arg0": "Actor Agent Arguer Arguers Assailant Author Authorities Avenger Buyer Cause Cognizer Communicator "
        "Conqueror Creator Defender Destroyer Earner Helper Individuals Ingestor Inspector Interlocutors Investigator "
        "Killer Manipulator New_member Offerer Participants Partners Perceiver_agentive Perpetrator Producer Ratifier "
        "Researcher Responding_entity Selector Self_mover Seller Sender Side_1 Sides Signatory Speaker Supplier "
        "Supporter Teacher Terrorist Tester Traveler Traveller",
        "arg1": "Act Agreement Benefited_party Chosen Content Created_entity Crime Deceased Decision Earnings Effect "
        "Entity Evaluee Event Goods Information Ingestibles Item Message Patient Phenomenon Problem Process Product "
        "Project Proposal Specified_entity Supported Suspect Text Theme Unconfirmed_content Victim",
        "time": "Time",
        "place": "Place Location Goal",
        "other": "Addressee Donor Final_category Instrument Money Offense Recipient Side_2 Source Topic Weapon",
    }
)
# Where a type gives a role's name another sense. None is unclear.
_ROLE_EXCEPTIONS: dict[tuple[str, str], Role | None] = {
    ("Achieve", "Goal"): "arg1",
    ("Arriving", "Theme"): None,
    ("Assistance", "Goal"): "other",
    ("Catastrophe", "Cause"): None,
    ("Commerce_buy", "Seller"): "other",
    ("Commerce_pay", "Goods"): "other",
    ("Commerce_pay", "Money"): "arg1",
    ("Commerce_pay", "Seller"): "other",
    ("Commerce_sell", "Buyer"): "other",
    ("Defending", "Assailant"): "other",
    ("Dispersal", "Individuals"): "arg1",
    ("Filling", "Goal"): None,
    ("Filling", "Theme"): None,
    ("Getting", "Recipient"): "arg0",
    ("Influence", "Cognizer"): "arg1",
    ("Motion", "Theme"): None,
    ("Motion_directional", "Theme"): None,
    ("Participation", "Event"): "other",
    ("Receiving", "Recipient"): "arg0",
    ("Research", "Topic"): None,
    ("Scrutiny", "Ground"): "arg1",
    ("Theft", "Victim"): "other",
    ("Traveling", "Entity"): None,
    ("Using", "Instrument"): "arg1",
}


def read_geneva(root: Path, split: str, *, own_types: bool = False) -> Iterator[Document]:
    """A document for each sentence that holds an event. There is no train split, and nothing is judged."""
    if split in _FILES:
        documents = read_json_lines(root / "geneva" / _FILES[split], partial(_read_sentence, own_types))
        yield from (document for document in documents if document.mentions)


def _read_sentence(own_types: bool, sentence: dict[str, Any]) -> Document:
    text, offsets = join_split_tokens([sentence["tokens"]])
    entities = {entity["id"]: token_span(entity, offsets) for entity in sentence["entity_mentions"]}
    mentions = []
    for event in sentence["event_mentions"]:
        source_type, word = event["event_type"], event["trigger"]["text"].lower()
        trigger = token_span(event["trigger"], offsets)
        candidates = list(_candidates(event, entities))
        # A trigger that is its own argument names a person or a thing: "visitors", "products".
        if _is_event(source_type, word) and all(span != trigger for _, span in candidates):
            event_type = source_type if own_types else ace_type(source_type, word)
            mentions.append(label_mention(text, offsets, trigger, candidates, event_type))
    return Document(f"geneva/{sentence['wnd_id']}", text, in_text_order(mentions))


def _is_event(source_type: str, word: str) -> bool:
    is_other_word = is_thing(word) or has_preposition([word]) or _MODIFIER.fullmatch(word)
    return not (is_other_word or _STATE_TYPES.fullmatch(source_type))


def ace_type(source_type: str, word: str) -> str | None:
    if source_type in _ACE_TYPES:
        ace_type, beginnings = _ACE_TYPES[source_type]
        return ace_type if re.match(beginnings, word) else None
    return None if _UNCLEAR_TYPES.fullmatch(source_type) else NO_TYPE


def _candidates(event: dict[str, Any], entities: dict[str, Span]) -> Iterator[Candidate]:
    for argument in event["arguments"]:
        if role := _ROLE_EXCEPTIONS.get((event["event_type"], argument["role"]), _ROLES.get(argument["role"])):
            yield role, entities[argument["entity_id"]]
        else:
            yield from undecided("arg0", "arg1", "other")
    # Most types have no role for a time or a place.
    yield from undecided("time", "place")
