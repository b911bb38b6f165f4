import pytest

from ecr.corpora.conventions import in_text_order, is_thing, join_split_tokens, label_mention
from ecr.document import Document, MentionLabel


@pytest.mark.parametrize(
    ("role", "phrase", "expected"),
    [
        ("arg0", "by the crew", "the crew"),
        ("arg0", "Ann ' s", "Ann"),
        ("arg0", "the men , who fled", "the men"),
        ("arg0", "which", "?"),
        ("arg1", "about 20 people", "about 20 people"),
        ("arg1", "for a bus", "?"),
        ("arg1", "word " * 16, "?"),
        ("time", "last week", "last week"),
        ("time", "that day", "that day"),
        ("time", "always", "?"),
        ("time", "for two years", "?"),
        ("time", "when the day ended", "?"),
        ("other", "on where we stand", "?"),
    ],
)
def test_a_span_is_reshaped_or_unknown(spell, role, phrase, expected):
    text, offsets = join_split_tokens([["hit", *phrase.split()]])
    mention = label_mention(text, offsets, (0, 1), [(role, (1, len(offsets)))])
    assert spell(Document("d", text, (mention,))) == {"hit": {role: expected}}


def test_arguments_overlap_neither_the_trigger_nor_each_other(spell):
    text, offsets = join_split_tokens([["Ann", "hit", "Bo"]])
    mention = label_mention(text, offsets, (1, 2), [("arg1", (1, 3)), ("arg1", (2, 3)), ("other", (2, 3))])
    assert spell(Document("d", text, (mention,))) == {"hit": {"arg1": "Bo", "other": "?"}}


def test_overlapping_triggers_are_dropped():
    first, overlapping, last = MentionLabel(0, 4), MentionLabel(2, 6), MentionLabel(4, 8)
    assert in_text_order([last, overlapping, first, first]) == (first, last)


def test_people_and_things_are_told_from_events():
    assert all(map(is_thing, ["Leaders", "governor", "taxes", "government"]))
    assert not any(map(is_thing, ["murder", "war", "orders", "election"]))
