import json

import pytest

from ecr.corpora.gvc import read_gvc

SENTENCES = ["2016-01-02", "Mt .", "Arden man shot", "He was shot . //n", "Police recalled a drive - by . //n"]
MENTIONS = [(4, [3, 4, 5], "1999", "7.other.UNK"), (2, [2], "2999", "7.hitting.1"), (3, [2], "2999", "7.hitting.1")]


@pytest.fixture
def root(tmp_path, write):
    keys = [f"0/{incident}/{name}" for incident in range(4) for name in "ab"]
    tokens = [
        {"topic/subtopic_name/doc": key, "sent_id": number, "token_id": index, "token": token}
        for key in keys
        for number, sentence in enumerate(SENTENCES)
        for index, token in enumerate(sentence.split())
    ]
    mentions = [
        dict(zip(("sent_id", "tokens_number", "coref_chain", "description"), mention, strict=True))
        | {"conll_doc_key": key, "doc": "Mt_._Arden_man_shot"}
        for key in keys
        for mention in MENTIONS
    ]
    write("gvc/val/conll.csv", tokens)
    write("gvc/val/event_mentions.json", json.dumps(mentions))
    return tmp_path


def test_an_incident_stays_in_one_split(root):
    assert [article.id for article in read_gvc(root, "dev")] == ["gvc/0/a", "gvc/0/b"]
    assert [len(list(read_gvc(root, split))) for split in ("train", "test")] == [6, 0]


def test_text_is_the_title_and_paragraphs(root):
    article = next(read_gvc(root, "dev"))
    assert article.text == "Mt. Arden man shot\n\nHe was shot.\n\nPolice recalled a drive-by."
    assert article.judged == ()


def test_the_other_cluster_is_no_chain(root):
    article = next(read_gvc(root, "dev"))
    assert [(article.text[m.start : m.end], m.chain, m.arguments) for m in article.mentions] == [
        ("shot", "2999", None),
        ("shot", "2999", None),
        ("drive-by", None, None),
    ]


def test_the_first_sentence_is_the_date(root):
    assert str(next(read_gvc(root, "dev")).day) == "2016-01-02"
