import pytest

from ecr.corpora.catalogue import read_corpus
from ecr.errors import UserError

SOURCE = """<DOC>\r\n<DOCID> N.1 </DOCID>\n<BODY><HEADLINE>Firm sued</HEADLINE>
<TEXT>\n<TURN\n>A court fined the firm B&amp;Q on Monday. The penalty stands.</TURN></TEXT></BODY></DOC>"""
TEXT = "\r\n N.1 \nFirm sued\n\nA court fined the firm B&amp;Q on Monday. The penalty stands."


def charseq(tag, words):
    start = TEXT.index(words)
    return f'<{tag}><charseq START="{start}" END="{start + len(words) - 1}">{words}</charseq></{tag}>'


LABELS = f"""<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file><document DOCID="N.1">
<entity><entity_mention ID="E1-1">{charseq("extent", "the firm B&amp;Q")}{charseq("head", "B&amp;Q")}</entity_mention>
</entity><timex2><timex2_mention ID="T1-1">{charseq("extent", "Monday")}</timex2_mention></timex2>
<event ID="EV1" TYPE="Justice" SUBTYPE="Fine">
<event_mention>{charseq("anchor", "fined ")}
<event_mention_argument REFID="E1-1" ROLE="Entity"/><event_mention_argument REFID="T1-1" ROLE="Time-Within"/>
</event_mention><event_mention>{charseq("anchor", "penalty")}</event_mention></event>
<event ID="EV2" TYPE="Justice" SUBTYPE="Sue"><event_mention>{charseq("anchor", "sued")}</event_mention></event>
</document></source_file>"""


@pytest.fixture
def read(tmp_path, write):
    def read(labels=LABELS, listing="nw/timex2norm/N.1\n", split="dev"):
        write("ace2005/English/nw/timex2norm/N.1.sgm", SOURCE)
        write("ace2005/English/nw/timex2norm/N.1.apf.xml", labels)
        write("ace2005/English/nw/fp1/N.1.apf.xml", "an earlier pass")
        write("ace2005/dev.txt", listing)
        return read_corpus("ace2005", tmp_path, split)

    return read


def test_labels(read, spell):
    [document] = read()
    assert (document.id, document.text) == ("ace2005/N.1", TEXT)
    assert spell(document) == {"sued": {}, "fined": {"arg1": "B&amp;Q", "time": "Monday"}, "penalty": {}}
    assert [(m.type, m.chain) for m in document.mentions] == [("Justice.Sue", "EV2"), *[("Justice.Fine", "EV1")] * 2]


def test_only_the_trigger_of_a_headline_is_judged(read):
    assert [TEXT[start:end] for start, end in read()[0].judged] == ["sued", TEXT[TEXT.index("\nA court") :]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</entity>", "</entities>", "line 5: not valid XML: mismatched tag"),
        (' SUBTYPE="Sue"', "", "line 10: 'SUBTYPE' is missing"),
        ('REFID="T1-1"', 'REFID="T9"', "line 8: 'T9' is missing"),
        (">penalty<", ">fine<", "line 9: the source has 'penalty' at .* not 'fine'"),
        ("anchor", "trigger", "line 7: <event_mention> has no anchor"),
    ],
)
def test_malformed_labels(read, old, new, message):
    with pytest.raises(UserError, match=f"N.1.apf.xml, {message}"):
        read(LABELS.replace(old, new))


def test_split_lists(read):
    with pytest.raises(UserError, match=r"train.txt is missing; .* list its train documents"):
        read(split="train")
    with pytest.raises(UserError, match=r"dev.txt, line 3: no N.2.sgm in"):
        read(listing="N.1\r\n\r\nN.2\r\n")
