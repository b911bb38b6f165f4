import pytest

from ecr.corpora.qasrl import read_qanom, read_qasrl


def question(wh, answer_range, **slots):
    empty = {"qasrl_id": "s", "subj": "", "obj": "", "prep": "", "obj2": "", "is_passive": False}
    return empty | {"wh": wh, "answer_range": answer_range} | slots


@pytest.fixture
def read_verb(tmp_path, write):
    def read_verb(sentence, index, *questions):
        write("qasrl-gs/sentences/wikinews.dev.full.csv", [{"qasrl_id": "s", "tokens": sentence}])
        write("qasrl-gs/gold/wikinews.dev.gold.csv", [asked | {"verb_idx": index} for asked in questions])
        return list(read_qasrl(tmp_path, "dev"))

    return read_verb


@pytest.mark.parametrize(
    ("wh", "slots", "roles"),
    [
        ("who", {"obj": "something"}, {"arg0": "Ann"}),
        ("who", {"subj": "something", "prep": "by", "is_passive": True}, {"arg0": "Ann"}),
        ("who", {"is_passive": True}, {"arg1": "Ann"}),
        ("who", {"subj": "someone"}, {"arg1": "Ann"}),
        ("who", {"subj": "someone", "prep": "with", "obj2": "something"}, {"arg1": "Ann"}),
        ("who", {"subj": "someone", "prep": "with"}, {"other": "Ann"}),
        ("who", {"subj": "someone", "obj": "something"}, {"other": "Ann"}),
        ("who", {}, {"arg0": "?", "arg1": "?"}),
        ("what", {"subj": "someone", "prep": "to", "obj2": "do"}, {"arg1": "?", "other": "?"}),
        ("why", {"subj": "someone"}, {}),
    ],
)
def test_the_empty_slot_gives_the_role(read_verb, spell, wh, slots, roles):
    [document] = read_verb("Ann paid .", 1, question(wh, "0:1", **slots))
    assert spell(document) == {"paid": roles}


def test_a_particle_joins_its_verb(read_verb, spell):
    [document] = read_verb(
        "Ann and Bo set up camp in Oslo on Monday .",
        3,
        question("who", "0:1~!~2:3", prep="up", obj2="something"),
        question("what", "5:6", subj="someone", prep="up"),
        question("where", "7:8", subj="someone"),
        question("when", "8:10", subj="someone"),
    )
    assert spell(document) == {
        "set up": {"arg0": "Ann and Bo", "arg1": "camp", "place": "in Oslo", "time": "on Monday"}
    }


@pytest.mark.parametrize("sentence", ["It includes tea", "It took place", "Bo going to win"])
def test_states_idioms_and_auxiliaries_are_left_out(read_verb, sentence):
    assert read_verb(sentence, 1, question("what", "0:1")) == []


def test_qasrl_has_no_train_split(read_verb, tmp_path):
    assert read_verb("Ann paid .", 1, question("who", "0:1"))
    assert list(read_qasrl(tmp_path, "train")) == []


def test_qanom_keeps_only_eventive_nouns(tmp_path, write, spell):
    sentence = "The leader 's arrest ended the rights protest ."
    rows = [
        asked | {"sentence": sentence, "target_idx": index, "noun": sentence.split()[index], "is_verbal": is_verbal}
        for index, is_verbal, asked in [
            (7, True, question("", "")),
            (6, False, question("", "")),
            (3, True, question("who", "0:3", is_passive=True)),
            (1, True, question("", "")),
        ]
    ]
    write("qanom/annot.train.csv", rows)
    [document] = read_qanom(tmp_path, "train")
    assert (document.text, document.judged) == ("The leader's arrest ended the rights protest.", ())
    assert list(spell(document).items()) == [("arrest", {"arg1": "The leader"}), ("protest", {})]
