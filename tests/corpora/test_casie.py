import pytest

from ecr.corpora.catalogue import read_corpus
from ecr.errors import UserError

TEXT = "Thieves stole the files of Arden Bank. The breach led to a ransom demand."


def span(words, drift=0):
    return {"text": words, "startOffset": TEXT.find(words) + drift}


def article(last_trigger="ransom demand"):
    roles = [("Attacker", span("Thieves", 1)), ("Victim", span("Arden Bank")), ("Compromised-Data", span("the files"))]
    arguments = [{"role": {"type": role}} | place for role, place in [*roles, ("Time", span("Monday"))]]
    theft = {"subtype": "Databreach", "nugget": span("stole", -2), "argument": arguments}
    breach = {"subtype": "Databreach", "nugget": span("The breach"), "realis": "Other"}
    ransom = {"subtype": "Ransom", "nugget": span(last_trigger), "realis": "General"}
    return [{"content": TEXT, "cyberevent": {"hopper": [{"events": [breach, theft]}, {"events": [ransom]}]}}]


def test_labels_are_anchored_on_their_words(tmp_path, write, spell):
    write("casie/annotation/1.json", article())
    write("casie/annotation/2.json", article("not in the text"))
    whole, partial = read_corpus("casie", tmp_path, "train")
    theft = {"arg0": "Thieves", "arg1": "the files", "time": "?"}
    assert spell(whole) == {"stole": theft, "The breach": {}, "ransom demand": {}}
    assert [(m.type, m.chain) for m in whole.mentions] == [("", "h0"), ("", "h0"), (None, "h1")]
    assert [m.realis for m in whole.mentions] == [None, "other", None]
    assert (whole.judged, partial.judged, len(partial.mentions)) == (((0, len(TEXT)),), (), 2)


def test_splits_keep_copies_together(tmp_path, write):
    for number in [*range(5, 13), 1530, 1540, 1554]:
        write(f"casie/annotation/{number}.json", article())
    assert [document.id for document in read_corpus("casie", tmp_path, "dev")] == ["casie/1530", "casie/1554"]
    assert [document.id for document in read_corpus("casie", tmp_path, "test")] == ["casie/1540"]
    assert len(read_corpus("casie", tmp_path, "train")) == 8


def test_malformed_article(tmp_path, write):
    write("casie/annotation/1.json", '{\n"content": oops}')
    with pytest.raises(UserError, match=r"1.json, line 2: not valid JSON"):
        read_corpus("casie", tmp_path, "train")
