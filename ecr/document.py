"""A text with what is known of its events: the input of both training and inference."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

Role = Literal["arg0", "arg1", "time", "place", "other"]
ROLES: tuple[Role, ...] = get_args(Role)
Realis = Literal["actual", "generic", "other"]
REALIS: tuple[Realis, ...] = get_args(Realis)
Genre = Literal["news", "forum"]
GENRES: tuple[Genre, ...] = get_args(Genre)

Span = tuple[int, int]
"""Start and end, end exclusive."""


@dataclass(frozen=True, slots=True)
class ArgumentLabel:
    role: Role
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class MentionLabel:
    """A trigger, by code-point offsets. A field that is None is unknown."""

    start: int
    end: int
    type: str | None = None
    arguments: tuple[ArgumentLabel, ...] | None = None
    chain: str | None = None
    unknown_roles: frozenset[Role] = frozenset()
    """Roles on which `arguments` is silent, so that training takes no lesson from their absence."""
    realis: Realis | None = None


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    mentions: tuple[MentionLabel, ...] | None = None
    """None leaves the triggers to the model; an empty tuple means no events."""
    judged: tuple[Span, ...] = ()
    """The stretches of text where every trigger is marked, so that other words are negatives."""
    day: date | None = None
    """When it was published, if a corpus says."""
    genre: Genre | None = None

    @property
    def size(self) -> int:
        """Roughly what it costs to process, in characters."""
        return 20 + len(self.text) + 20 * len(self.mentions or ())
