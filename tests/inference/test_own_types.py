from pathlib import Path

import pytest

import ecr
from ecr.models.folder import read_model
from ecr.own_types import OwnType, illustrations

TYPES = Path(__file__).parents[2] / "examples" / "types.yaml"
TEXT = "Flooding closed the bridge, police said. A blaze killed two men. Nurses began a strike, and one was arrested."


@pytest.fixture(scope="module")
def typed():
    return ecr.load(types=TYPES)


def test_each_mention_gets_one_of_the_users_types_or_none(typed):
    types = {mention.trigger: mention.type for mention in typed.resolve([TEXT])[0].mentions}
    expected = {"Flooding": "Flood", "blaze": "Fire", "strike": "Strike", "killed": "Life.Die"}
    assert {trigger: name for trigger, name in types.items() if name} == expected
    assert {"said", "arrested"} < types.keys()


def test_types_change_nothing_else_and_do_not_depend_on_the_batch(typed, model, texts):
    found = typed.resolve(texts)
    assert found == [typed.resolve([text])[0] for text in texts]
    assert [[(m.start, m.chain, m.arguments) for m in article.mentions] for article in found] == [
        [(m.start, m.chain, m.arguments) for m in article.mentions] for article in model.resolve(texts)
    ]


def test_a_given_type_stands_and_a_text_may_have_no_events(typed):
    given, empty = typed.resolve([{"text": "A fire.", "mentions": [{"start": 2, "end": 6, "type": "Mine"}]}, "..."])
    assert (given.mentions[0].type, empty.mentions) == ("Mine", ())


def test_triggers_of_illustrations():
    documents = illustrations(
        "Labour.WalkOut", OwnType(description="They stop work.", examples=("A [ go ] slow", "lockout"))
    )
    assert [(d.text, d.mentions and [d.text[m.start : m.end] for m in d.mentions]) for d in documents] == [
        ("labour walk out", ["labour walk out"]),
        ("They stop work.", None),
        ("A go slow", ["go"]),
        ("lockout", ["lockout"]),
    ]


def test_other_types_make_another_model():
    assert len({read_model("fast", types).fingerprint for types in (None, {"A": "x"}, {"A": "y"})}) == 3


@pytest.mark.parametrize("content", ["", "- Fire", "Fire: {exmaples: [a]}", "Fire: 3", "Fire: [", "Fire: [[burns]]"])
def test_a_malformed_file_is_named(tmp_path, content):
    (tmp_path / "types.yaml").write_text(content)
    with pytest.raises(ecr.UserError, match=r"types\.yaml"):
        read_model("fast", tmp_path / "types.yaml")
