import json

import pytest

from ecr.corpora.catalogue import read_corpus
from ecr.document import Document, MentionLabel
from ecr.errors import UserError

TEXT = "Rebels shelled Arden. The attack ended."
LINE = {"text": TEXT, "mentions": [{"start": 26, "end": 32}, {"start": 7, "end": 14}]}


@pytest.fixture
def read(tmp_path, write):
    def read(content):
        write("jsonl/dev.jsonl", content)
        return read_corpus("jsonl", tmp_path, "dev")

    return read


def test_what_is_absent_is_unknown(read):
    assert read([LINE]) == [Document("jsonl/dev/1", TEXT, (MentionLabel(7, 14), MentionLabel(26, 32)), ((0, 39),))]


def test_what_is_empty_is_known(read):
    mention = {"start": 7, "end": 14, "type": "", "arguments": []}
    assert read([{"id": 0, "text": TEXT, "mentions": [mention], "judged": []}]) == [
        Document("0", TEXT, (MentionLabel(7, 14, "", ()),))
    ]


def test_one_chain_in_the_file_makes_other_mentions_singletons(read):
    plain, linked = read([LINE, LINE | {"mentions": [mention | {"chain": 0} for mention in LINE["mentions"]]}])
    assert len({mention.chain for mention in plain.mentions} - {None}) == 2
    assert [mention.chain for mention in linked.mentions] == ["0", "0"]


def test_a_file_saved_on_windows(read):
    line = LINE | {"text": TEXT + "\u2028", "judged": [[0, 21]]}
    [document] = read(f"\ufeff{json.dumps(line, ensure_ascii=False)}\r\n\r\n")
    assert (document.text, document.judged) == (line["text"], ((0, 21),))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": ', "not valid JSON"),
        ("[]", "each line must be one JSON object"),
        ('{"body": "a"}', r"no field 'text'; found \['body'\]"),
        ('{"text": "a"}', "no field 'mentions'"),
        ('{"text": 1, "mentions": []}', "the text is of type int"),
        ('{"text": " ", "mentions": []}', "the text is empty"),
        ('{"text": "a", "mentions": [{"start": 0}]}', "mentions.0.end: Field required"),
        ('{"text": "a", "mentions": [], "judged": [0, 1]}', "judged.0: Input should be"),
        ('{"text": "a", "mentions": [], "judged": [[0, 2]]}', "0 to 2 is not a span"),
    ],
)
def test_malformed_lines(read, line, message):
    with pytest.raises(UserError, match=f"dev.jsonl, line 3: {message}"):
        read(f"{json.dumps(LINE)}\n\n{line}")


def test_another_encoding(tmp_path, write):
    write("jsonl/dev.jsonl", "")
    (tmp_path / "jsonl/dev.jsonl").write_bytes('\n{"text": "café"}'.encode("latin-1"))
    with pytest.raises(UserError, match=r"dev.jsonl, line 2: not UTF-8"):
        read_corpus("jsonl", tmp_path, "dev")
