import pytest

from ecr.corpora.catalogue import read_corpus
from ecr.errors import UserError

SOURCE = """<post author="ann"><quote>He left. <quote>Who?</quote> Bo.</quote>
I sold my old car on Friday and wrote of the sale.</post>"""


def at(words):
    return f'offset="{SOURCE.index(words)}" length="{len(words)}"'


def mention(kind, subtype, word, arguments=""):
    trigger = f"<trigger {at(word)}>{word}</trigger>"
    return f'<event_mention type="{kind}" subtype="{subtype}" realis="generic">{trigger}{arguments}</event_mention>'


ARGUMENTS = """<em_arg role="giver" entity_mention_id="m1"/><em_arg role="thing" entity_mention_id="m2"/>
<em_arg role="time" filler_id="f1"/>"""
LABELS = f"""<deft_ere><entities><entity><entity_mention id="m1" {at("ann")}/></entity>
<entity><entity_mention id="m2" {at("my old car")}><nom_head {at("car")}/></entity_mention></entity></entities>
<fillers><filler id="f1" {at("Friday")}/></fillers><hoppers>
<hopper>{mention("transaction", "transferownership", "sold", ARGUMENTS)}{mention("transaction", "transaction", "sale")}
</hopper><hopper>{mention("transaction", "transfermoney", "sold")}</hopper>
<hopper>{mention("contact", "broadcast", "wrote")}</hopper></hoppers></deft_ere>"""


@pytest.fixture
def read(tmp_path, write):
    def read(labels=LABELS, corpus="rich-ere"):
        write("rich-ere/source/a.1.cmp.txt", SOURCE)
        write("rich-ere/ere/a.1.rich_ere.xml", labels)
        write("rich-ere/train.txt", "a.1")
        return read_corpus(corpus, tmp_path, "train")[0]

    return read


def test_labels(read, spell):
    document = read()
    assert spell(document) == {"sold": {"arg0": "?", "arg1": "car", "time": "Friday"}, "wrote": {}, "sale": {}}
    labels = [(mention.type, mention.chain) for mention in document.mentions]
    assert labels == [("Transaction.Transfer-Ownership", "h0"), ("", "h2"), (None, "h0")]


def test_own_types_realis_and_genre(read):
    document = read(corpus="rich-ere-subtypes")
    types = ["transaction_transferownership", "contact_broadcast", "transaction_transaction"]
    assert [(mention.type, mention.realis) for mention in document.mentions] == [(name, "generic") for name in types]
    assert document.genre == "forum"


def test_tags_are_blank_and_quotes_are_not_judged(read):
    document = read()
    assert len(document.text) == len(SOURCE)
    judged = "".join(document.text[start:end] for start, end in document.judged)
    assert judged.strip() == "I sold my old car on Friday and wrote of the sale."


def test_offsets_outside_the_source(read):
    with pytest.raises(UserError, match=r"a.1.rich_ere.xml, line 7: 900 to 905 is not a span"):
        read(LABELS.replace(at("wrote"), 'offset="900" length="5"'))
