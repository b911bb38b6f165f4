"""Archives that are larger than a shelf or a block."""

import random
from datetime import date

import numpy as np
import pytest

from ecr.document import Document, MentionLabel
from ecr.linking import link, shelves
from ecr.linking.corpus import ResolvedCorpus
from ecr.linking.linker import linker_for

OPENINGS = [
    "A fire destroyed the {firm} {site} in {town} on {day}, killing {count} workers.",
    "{count} people died on {day} in a fire at the {firm} {site} in {town}.",
    "Police in {town} said that the fire at the {firm} {site} had killed {count} people.",
    "The owner of {firm}, {name}, said that {day}'s fire had gutted its {site} in {town}.",
]
ASIDES = [
    "Chief officer {name} praised the crews from {town}.",
    "The {site} had stood on {street} Road for a century.",
    "Smoke hung over {street} Road for hours.",
    "{firm} is the largest employer in {town}.",
    "An inquiry will be led by {name}.",
    "Nearby schools stayed shut.",
]
FOOTER = "Copyright Example Wire Limited. Subscribe to the Morning Briefing newsletter, or follow Example Wire online."


def reports(fire, count, day=None, footer=""):
    rng = random.Random(fire)
    facts = {key: "".join(rng.choices("aeiolnrstvk", k=7)).title() for key in ("firm", "town", "name", "street")}
    facts |= {"site": "mill", "day": rng.choice(["Monday", "Friday"]), "count": rng.randrange(2, 40)}
    for number in range(count):
        text = " ".join([rng.choice(OPENINGS), *rng.sample(ASIDES, 3), footer]).format(**facts)
        start = text.index("fire")
        yield Document(f"{fire}/{number}", text, (MentionLabel(start, start + 4),), day=day)


def fires_found(model, documents):
    """The true fires in each event, and its size."""
    corpus, linker = ResolvedCorpus.of(documents, list(model.engine.batches(documents))), linker_for("fast")
    events, found = corpus.events(linker, linker.basis), {}
    for document, chain in zip(documents, corpus.mentions["chain_id"].to_pylist(), strict=True):
        found.setdefault(events[chain], []).append(int(document.id.split("/")[0]))
    return sorted((sorted(set(fires)), len(fires)) for fires in found.values())


@pytest.fixture(autouse=True)
def small_partitions(monkeypatch):
    monkeypatch.setattr(shelves, "SHELF_SIZE", 32)
    monkeypatch.setattr(link, "BLOCK_SIZE", 16)


def test_a_story_that_fills_many_blocks_is_one_event(model):
    assert fires_found(model, [*reports(0, 120), *reports(1, 3)]) == [([0], 120), ([1], 3)]


@pytest.mark.parametrize(("day", "footer"), [(None, ""), (date(2024, 3, 5), ""), (None, FOOTER)])
def test_fires_that_are_told_in_the_same_words_stay_apart(model, day, footer):
    documents = [report for fire in range(25) for report in reports(fire, 3, day, footer)]
    assert fires_found(model, documents) == [([fire], 3) for fire in range(25)]


def test_shelves_are_bounded_and_bring_together_articles_that_share_a_key():
    keys, is_new = np.arange(500)[:, None] % 250, np.arange(500) == 499
    filled = list(shelves.fill_shelves(np.arange(500), keys, is_new))
    assert all(len(shelf) <= 32 and 499 in shelf for shelf in filled)
    assert {249, 498} <= set(np.concatenate(filled))
