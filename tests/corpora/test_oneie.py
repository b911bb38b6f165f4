import pytest

from ecr.corpora.catalogue import read_corpus
from ecr.errors import UserError


def sentence(event_id="D-EV1-1", doc_id="D", role="Time-Within", end=3):
    entities = {"Attacker": (0, 1), "Target": (3, 4), role: (4, 5)}
    event = {
        "id": event_id,
        "event_type": "Conflict:Attack",
        "trigger": {"start": 2, "end": end},
        "arguments": [{"entity_id": name, "role": name} for name in entities],
    }
    return {
        "doc_id": doc_id,
        "tokens": ["Rebels", "'ve", "shelled", "Arden", "today", "."],
        "entity_mentions": [{"id": name, "start": start, "end": end} for name, (start, end) in entities.items()],
        "event_mentions": [event],
    }


@pytest.fixture
def read(tmp_path, write):
    def read(*sentences):
        write("oneie/dev.oneie.json", sentences)
        return read_corpus("oneie", tmp_path, "dev")

    return read


def test_sentences_are_grouped(read, spell):
    first, second = read(sentence(), sentence(doc_id="C"), sentence())
    assert (first.id, second.id) == ("oneie/D", "oneie/C")
    assert first.text == "Rebels've shelled Arden today. Rebels've shelled Arden today."
    assert spell(first) == {"shelled": {"arg0": "Rebels", "arg1": "Arden", "time": "today"}}
    assert [(m.start, m.type) for m in first.mentions] == [(10, "Conflict.Attack"), (41, "Conflict.Attack")]
    assert first.judged == ((0, len(first.text)),)


@pytest.mark.parametrize(("event_id", "chain"), [("D-EV3-2", "EV3"), ("D-7-12-1", "12"), ("D-7-EV0", None)])
def test_chains_of_each_converter(read, event_id, chain):
    assert read(sentence(event_id))[0].mentions[0].chain == chain


def test_a_file_with_no_times_is_silent_on_values(read):
    assert read(sentence(role="Place"))[0].mentions[0].unknown_roles == {"time", "other"}


def test_offsets_outside_the_sentence(read):
    with pytest.raises(UserError, match=r"dev.oneie.json, line 2: 2 to 9 is not a span .* 6 tokens"):
        read(sentence(), sentence(end=9))
