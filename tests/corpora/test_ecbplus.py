import pytest

from ecr.corpora.ecbplus import read_ecbplus

SENTENCES = ["http://news.example", "Fire shut it down , ending work .", "Crews came ."]
LABELS = """
<Markables>
  <ACTION_OCCURRENCE m_id="1"><token_anchor t_id="1.1"/><token_anchor t_id="1.3"/></ACTION_OCCURRENCE>
  <ACTION_OCCURRENCE m_id="2"><token_anchor t_id="1.0"/></ACTION_OCCURRENCE>
  <NEG_ACTION_OCCURRENCE m_id="3"><token_anchor t_id="1.5"/></NEG_ACTION_OCCURRENCE>
  <ACTION_OCCURRENCE m_id="4"><token_anchor t_id="1.6"/></ACTION_OCCURRENCE>
  <ACTION_OCCURRENCE m_id="5"><token_anchor t_id="2.1"/></ACTION_OCCURRENCE>
  <NON_HUMAN_PART m_id="6"><token_anchor t_id="1.2"/></NON_HUMAN_PART>
  <ACTION_OCCURRENCE m_id="7"/>
</Markables>
<Relations>
  <CROSS_DOC_COREF r_id="1" note="ACT1"><source m_id="2"/><target m_id="7"/></CROSS_DOC_COREF>
  <INTRA_DOC_COREF r_id="2"><source m_id="1"/><source m_id="3"/></INTRA_DOC_COREF>
</Relations>
"""


@pytest.fixture
def root(tmp_path, write):
    tokens = "".join(
        f'<token t_id="{number}.{index}" sentence="{number}">{token}</token>'
        for number, sentence in enumerate(SENTENCES)
        for index, token in enumerate(sentence.split())
    )
    for topic, name in [(1, "1ecbplus"), (1, "2ecbplus"), (2, "1ecbplus"), (36, "1ecbplus")]:
        write(f"ecbplus/ECB+/{topic}/{topic}_{name}.xml", f"<Document>{tokens}{LABELS}</Document>")
    validated = [{"Topic": topic, "File": "1ecbplus", "Sentence Number": "1 "} for topic in (1, 2, 36)]
    write("ecbplus/ECBplus_coreference_sentences.csv", validated)
    return tmp_path


@pytest.mark.parametrize(("split", "topic"), [("train", 1), ("dev", 2), ("test", 36)])
def test_a_split_holds_the_validated_articles_of_its_topics(root, split, topic):
    assert [article.id for article in read_ecbplus(root, split)] == [f"ecbplus/{topic}_1ecbplus"]


def test_only_events_of_validated_sentences_are_marked(root):
    [article] = read_ecbplus(root, "train")
    assert article.text == "Fire shut it down, ending work. Crews came."
    assert [article.text[slice(*span)] for span in article.judged] == ["Fire shut it down, ending work."]
    assert [(article.text[mention.start : mention.end], mention.chain) for mention in article.mentions] == [
        ("Fire", "ACT1"),
        ("shut it down", "1_1ecbplus/r2"),
        ("ending", "1_1ecbplus/r2"),
        ("work", "1_1ecbplus/m4"),
    ]


def test_text_can_be_the_validated_tokens_alone(root):
    [article] = read_ecbplus(root, "train", whole=False, natural=False)
    assert article.text == SENTENCES[1]
