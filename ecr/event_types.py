"""The 33 event subtypes of ACE 2005."""

from collections.abc import Iterable

_SUBTYPES = {
    "Business": "Declare-Bankruptcy End-Org Merge-Org Start-Org",
    "Conflict": "Attack Demonstrate",
    "Contact": "Meet Phone-Write",
    "Justice": "Acquit Appeal Arrest-Jail Charge-Indict Convict Execute Extradite Fine Pardon Release-Parole Sentence "
    "Sue Trial-Hearing",
    "Life": "Be-Born Die Divorce Injure Marry",
    "Movement": "Transport",
    "Personnel": "Elect End-Position Nominate Start-Position",
    "Transaction": "Transfer-Money Transfer-Ownership",
}
ACE_SUBTYPES = tuple(f"{kind}.{subtype}" for kind, subtypes in _SUBTYPES.items() for subtype in subtypes.split())
NO_TYPE = ""
"""The label of an event that is known to be of none of them."""


def type_labels(types: Iterable[str]) -> tuple[str, ...]:
    """The classes among which a mention's type is chosen. The first is that of no type."""
    return NO_TYPE, *types
