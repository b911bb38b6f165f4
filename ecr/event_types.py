"""The 33 event subtypes of ACE 2005."""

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
