"""Core sentences: each event's own short sentence, made of its trigger and its arguments."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ecr.document import ROLES
from ecr.models.arguments import Arguments
from ecr.ragged import Ints, bounds_of, excerpts, ranges
from ecr.text.pieces import Pieces, Spans

SLOTS = ("time", "arg0", "trigger", "arg1", "place", "other")
LONGEST_SLOT = 12
"""The most pieces of a trigger or argument that the encoder reads."""

_TRIGGER_SLOT = SLOTS.index("trigger")
_ROLE_SLOTS = np.array([SLOTS.index(role) for role in ROLES])


@dataclass(frozen=True)
class CoreSentences:
    """Distinct core sentences as the encoder takes them."""

    ids: Ints
    bounds: Ints
    triggers: Ints
    """For each mention, the range of `ids` that holds its trigger."""


def core_texts(pieces: Pieces, triggers: Spans, arguments: Arguments) -> list[str]:
    """Each mention's core sentence, for people to read."""
    mention, _, characters = _slots(triggers, arguments)
    parts = excerpts(pieces.text, characters)
    bounds = np.searchsorted(mention, np.arange(len(triggers) + 1)).tolist()
    return [" ".join(" ".join(parts[first:stop]).split()) for first, stop in pairwise(bounds)]


def core_sentences(pieces: Pieces, triggers: Spans, arguments: Arguments, wanted: Ints) -> CoreSentences:
    """Those of the `wanted` mentions, in order, from the article's own pieces."""
    mention, slot, characters = _slots(triggers, arguments)
    # The first filler of each slot stands for it, which bounds a sentence's length.
    rows = np.unique(mention * len(SLOTS) + slot, return_index=True)[1]
    rows = rows[np.isin(mention[rows], wanted)]
    first, stop = pieces.locate(characters[rows]).pieces.T
    lengths = np.minimum(stop - first, LONGEST_SLOT)
    ids, slot_bounds = pieces.ids[ranges(first, lengths)], bounds_of(lengths)
    bounds = np.append(slot_bounds[np.searchsorted(mention[rows], wanted)], len(ids))
    trigger_rows = np.flatnonzero(slot[rows] == _TRIGGER_SLOT)
    inner = slot_bounds[np.add.outer(trigger_rows, [0, 1])] - bounds[:-1, None]

    seen: dict[bytes, int] = {}
    spelling, edges = ids.tobytes(), (bounds * ids.itemsize).tolist()
    twins = [seen.setdefault(spelling[first:stop], number) for number, (first, stop) in enumerate(pairwise(edges))]
    distinct, which = np.unique(np.array(twins, dtype=np.int64), return_inverse=True)
    sizes = np.diff(bounds)[distinct]
    return CoreSentences(ids[ranges(bounds[distinct], sizes)], bounds_of(sizes), inner + bounds_of(sizes)[which, None])


def _slots(triggers: Spans, arguments: Arguments) -> tuple[Ints, Ints, Ints]:
    """The mention, slot and character range of every trigger and argument, in the order of the core sentences."""
    mention = np.concatenate([np.arange(len(triggers)), arguments.mention])
    slot = np.concatenate([np.full(len(triggers), _TRIGGER_SLOT), _ROLE_SLOTS[arguments.role]])
    characters = np.concatenate([triggers.characters, arguments.characters])
    order = np.lexsort((characters[:, 0], slot, mention))
    return mention[order], slot[order], characters[order]
