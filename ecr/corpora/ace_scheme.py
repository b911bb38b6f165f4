"""Our types and roles for those of ACE and Rich ERE, however a file spells them."""

import re

from ecr.corpora.conventions import roles_by_name
from ecr.document import Role
from ecr.event_types import ACE_SUBTYPES, NO_TYPE


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


_TYPES = {_letters(name): name for name in ACE_SUBTYPES} | {
    "contactbroadcast": NO_TYPE,
    "contactcorrespondence": "Contact.Phone-Write",
    "manufactureartifact": NO_TYPE,
    "movementtransportartifact": "Movement.Transport",
    "movementtransportperson": "Movement.Transport",
}
_ROLES = roles_by_name(
    {
        "arg0": "adjudicator agent attacker entity giver plaintiff prosecutor seller",
        "arg1": "artifact buyer defendant org person recipient target thing victim",
        "time": "time",
        "place": "destination origin place",
    }
)


def ace_type(name: str) -> str | None:
    """From a type followed by its subtype. None if unclear, as is Rich ERE's contact by unstated means."""
    return _TYPES.get(_letters(name))


def ace_role(name: str, event_type: str | None) -> Role:
    name = name.lower().partition("-")[0]  # Time-Within and its kin are all times.
    return "arg1" if (name, event_type) == ("entity", "Justice.Fine") else _ROLES.get(name, "other")
