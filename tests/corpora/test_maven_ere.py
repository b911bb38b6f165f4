import pytest

from ecr.corpora.catalogue import read_corpus
from ecr.errors import UserError

TOKENS = [["The", "raid", "ended", "."], ["They", "attacked", "at", "dawn", "."]]


def event(name, kind, *places):
    mentions = [{"trigger_word": TOKENS[s][t], "sent_id": s, "offset": [t, t + 1]} for s, t in places]
    return {"id": name, "type": kind, "mention": mentions}


def test_labels(tmp_path, write):
    events = [event("a", "Attack", (1, 1), (0, 1)), event("b", "Process_end", (0, 2))]
    write("maven-ere/valid.jsonl", [{"id": "x", "tokens": TOKENS, "events": events}])
    [document] = read_corpus("maven-ere", tmp_path, "dev")
    assert [(document.text[m.start : m.end], m.type, m.chain, m.arguments) for m in document.mentions] == [
        ("raid", "Conflict.Attack", "a", None),
        ("ended", None, "b", None),
        ("attacked", "Conflict.Attack", "a", None),
    ]
    assert document.judged == ((0, len(document.text)),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"event_mentions": []}, "labels are withheld"), ({"events": [event("a", "Attack", (-1, 1))]}, "no sentence -1")],
)
def test_unusable_lines(tmp_path, write, fields, message):
    write("maven-ere/test.jsonl", [{"id": "x", "tokens": TOKENS} | fields])
    with pytest.raises(UserError, match=f"test.jsonl, line 1: .*{message}"):
        read_corpus("maven-ere", tmp_path, "test")
