import pytest

from ecr.corpora.geneva import read_geneva


@pytest.fixture
def read(tmp_path, write):
    def read(sentence, source_type, index, **arguments):
        tokens = sentence.split()
        event = {
            "event_type": source_type,
            "trigger": {"start": index, "end": index + 1, "text": tokens[index]},
            "arguments": [{"role": role, "entity_id": role} for role in arguments],
        }
        entities = [{"id": role, "start": start, "end": end} for role, (start, end) in arguments.items()]
        record = {"wnd_id": "s", "tokens": tokens, "entity_mentions": entities, "event_mentions": [event]}
        write("geneva/val.json", [record])
        return list(read_geneva(tmp_path, "dev"))

    return read


@pytest.mark.parametrize(
    ("source_type", "word", "ace_type"),
    [
        ("Attack", "raid", "Conflict.Attack"),
        ("Hostile_encounter", "war", "Conflict.Attack"),
        ("Hostile_encounter", "struggle", None),
        ("Getting", "got", None),
        ("Statement", "said", ""),
    ],
)
def test_types_are_mapped_where_clear(read, source_type, word, ace_type):
    assert read(word, source_type, 0)[0].mentions[0].type == ace_type


def test_roles_depend_on_the_type(read, spell):
    [document] = read("` ` Ann sold tea to Bo ' '", "Commerce_sell", 3, Seller=(2, 3), Goods=(4, 5), Buyer=(5, 7))
    assert document.text == '"Ann sold tea to Bo"'
    assert spell(document) == {"sold": {"arg0": "Ann", "arg1": "tea", "other": "to Bo", "time": "?", "place": "?"}}


def test_states_and_people_are_left_out(read):
    assert read("Ann wore red", "Wearing", 1) == []
    assert read("Pilgrims came", "Traveling", 0, Traveler=(0, 1)) == []


def test_each_split_has_its_own_file(read, write, tmp_path):
    write("geneva/test.json", "")
    assert read("raid", "Attack", 0)
    assert list(read_geneva(tmp_path, "train")) == list(read_geneva(tmp_path, "test")) == []
