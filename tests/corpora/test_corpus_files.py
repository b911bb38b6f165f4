"""What the readers of the public corpora do with damaged files, and with files that an editor saved again."""

import json
import re

import pytest

from ecr.corpora.catalogue import CORPORA
from ecr.corpora.qasrl import read_qanom_articles
from ecr.corpora.wikinews import read_wikinews
from ecr.errors import UserError

READERS = CORPORA | {"qanom-articles": read_qanom_articles, "wikinews": read_wikinews}
SLOTS = "answer_range,wh,subj,obj,obj2,prep,is_passive"
ASKED = "0:1,who,,something,,,False"
TRIGGER = {"start": 1, "end": 2, "text": "raid", "sent_idx": 0}
EVENTS = {"entity_mentions": [], "event_mentions": [{"event_type": "Attack", "trigger": TRIGGER, "arguments": []}]}
MENTION = {"conll_doc_key": "0/7/a", "doc": "Ann_shot", "sent_id": 1, "description": "", "coref_chain": "1"}
ARTICLE = {"content": "Ann paid.", "cyberevent": {"hopper": []}}
FILES = {
    "casie/annotation/8.json": json.dumps(ARTICLE, indent=0),
    **{f"casie/annotation/{number}.json": "" for number in range(8)},  # Train, so never opened.
    "casie/annotation/8 copy.json": "",
    "ecbplus/ECBplus_coreference_sentences.csv": "Topic,File,Sentence Number\n2,1ecb,0\n",
    "ecbplus/ECB+/2/2_1ecb.xml": '<Document>\n<token t_id="1" sentence="0">Fire</token>\n<Markables>\n'
    '<ACTION m_id="1">\n<token_anchor t_id="1"/></ACTION></Markables>\n'
    '<Relations><COREF r_id="1">\n<source m_id="1"/></COREF></Relations></Document>\n',
    "geneva/val.json": "\n" + json.dumps({"wnd_id": "s", "tokens": ["A", "raid"]} | EVENTS),
    "gvc/val/conll.csv": "topic/subtopic_name/doc,sent_id,token_id,token\n0/7/a,1,0,Ann\n0/7/a,1,1,shot\n",
    "gvc/val/event_mentions.json": json.dumps([MENTION | {"tokens_number": [number]} for number in (0, 1)]),
    "propbank-ewt/ewt.dev.txt": "email/00/x.xml.conllu\n",
    "propbank-ewt/skel/email/00/x.xml.gold_skel": "x 0 0 [WORD] NNP * - - (ARG0*)\n"
    "x 0 1 [WORD] VBD * pay pay.01 (V*)\n",
    "propbank-ewt/ud_sources/email/x.xml.conllu": "# Ann paid\n1\tAnn\t_\t_\t_\t_\t2\tnsubj\t_\t_\n"
    "2\tpaid\t_\t_\t_\t_\t0\troot\t_\t_\n",
    "qanom/annot.dev.csv": f"qasrl_id,sentence,target_idx,noun,is_verbal,{SLOTS}\n"
    f"W:wikinews:5:0:0,Ann 's raid,2,raid,True,{ASKED}\nW:wikinews:5:0:0,Ann 's raid,2,raid,True,,why,,,,,False\n",
    "qasrl-gs/sentences/news.dev.full.csv": "qasrl_id,tokens\ns,Ann paid\n",
    "qasrl-gs/gold/news.dev.gold.csv": f"qasrl_id,verb_idx,{SLOTS}\ns,1,{ASKED}\n",
    "wikievents/dev.jsonl": json.dumps({"doc_id": "a", "sentences": [[[["A", 0, 1], ["raid", 2, 6]], ""]]} | EVENTS),
    "wikinews/wikinews_2020.csv": 'title,text\nOne,"Ann paid.\n\nBo left."\nTwo,"Cy came."\n',
}
# The reader, the end of a file's name, a text in it and what replaces that, and what the error says after the name.
DAMAGE = [
    ("casie", "8.json", '"cyberevent":', '"cyberevent"', ", line 3: not valid JSON"),
    ("casie", "8.json", "content", "body", ": 'content' is missing"),
    ("ecbplus", "sentences.csv", "1ecb,0", "1ecb,x", ", line 2: invalid literal"),
    ("ecbplus", "1ecb.xml", "</ACTION>", "", ", line 5: not valid XML: mismatched tag"),
    ("ecbplus", "1ecb.xml", "sentence=", "line=", ", line 2: 'sentence' is missing"),
    ("ecbplus", "1ecb.xml", "ACTION m_id", "ACTION id", ", line 4: 'm_id' is missing"),
    ("ecbplus", "1ecb.xml", "anchor t_id", "anchor id", ", line 5: 't_id' is missing"),
    ("ecbplus", "1ecb.xml", "r_id", "id", ", line 6: 'r_id' is missing"),
    ("ecbplus", "1ecb.xml", "source m_id", "source id", ", line 7: 'm_id' is missing"),
    ("geneva", "val.json", '"end": 2', '"end": 3', ", line 2: 1 to 3 is not a span of the text, which has 2 tokens"),
    ("geneva", "val.json", "[]}]}", "[", ", line 2: not valid JSON"),
    ("gvc", "conll.csv", ",shot", "", ", line 3: this row has 3 fields, and the header has 4"),
    ("gvc", "conll.csv", "0/7/a,1,1", "a,1,1", ", line 3: the article is named 'a'"),
    ("gvc", "mentions.json", "[1]}]", "[1]}", ", line 1: not valid JSON"),
    ("gvc", "mentions.json", "[1]", "[9]", ", mention 2: tokens [9] of sentence 1 are not words"),
    ("gvc", "mentions.json", "0/7/a", "0/7/b", ", mention 1: conll.csv has no article '0/7/b'"),
    ("propbank", "dev.txt", "email/00/", "", ", line 1: 'x.xml.conllu' has no genre"),
    ("propbank", "gold_skel", " (V*)", "", ", line 2: 8 columns; expected 8, and one for each predicate"),
    ("propbank", "gold_skel", "(V*)", "*", ", line 2: the column of pay.01 has no (V*)"),
    ("propbank", "x.xml.conllu", "\troot", " root", ", line 3: 9 columns; expected 10"),
    ("propbank", "x.xml.conllu", "2\tnsubj", "7\tnsubj", ", line 2: the head is '7'"),
    ("propbank", "x.xml.conllu", "0\troot", "1\troot", ", line 2: this word's heads run in a circle"),
    ("qanom", "annot.dev.csv", "0:1,who", "0:9,who", ", line 2: 0 to 9 is not a span"),
    ("qanom", "annot.dev.csv", " 's raid,2,raid,True,,", ",2,raid,True,,", ", line 3: an earlier row has other words"),
    ("qanom-articles", "annot.dev.csv", "5:0:0", "5:0:x", ", line 2: invalid literal"),
    ("qasrl", "full.csv", "tokens", "words", ", line 2: 'tokens' is missing"),
    ("qasrl", "gold.csv", "s,1,", "t,1,", ", line 2: no file in"),
    ("qasrl", "gold.csv", "s,1,", "s,-1,", ", line 2: -1 to 0 is not a span"),
    ("qasrl", "gold.csv", "0:1", "0-1", ", line 2: the answer range is '0-1'"),
    ("wikievents", "dev.jsonl", "sentences", "lines", ", line 1: 'sentences' is missing"),
    ("wikinews", "2020.csv", 'came."', "came.", ", line 5: not valid CSV"),
    ("wikinews", "2020.csv", "Bo", "B\udce9", ", line 4: not UTF-8 text"),
]


@pytest.fixture
def root(tmp_path, write):
    for name, text in FILES.items():
        write(name, text)
    return tmp_path


@pytest.mark.parametrize(("reader", "ending", "sound", "damaged", "message"), DAMAGE)
def test_a_malformed_file_names_its_line_and_cause(root, reader, ending, sound, damaged, message):
    [name] = (name for name in FILES if name.endswith(ending))
    (root / name).write_bytes(FILES[name].replace(sound, damaged).encode(errors="surrogateescape"))
    with pytest.raises(UserError, match=f"^{re.escape(f'{root / name}{message}')}"):
        list(READERS[reader](root, "dev"))


@pytest.mark.parametrize("reader", sorted({reader for reader, *_ in DAMAGE}))
def test_crlf_a_byte_order_mark_and_empty_lines_change_nothing(root, write, reader):
    documents = list(READERS[reader](root, "dev"))
    for name, text in FILES.items():
        write(name, f"\ufeff{text}\n \n\n".replace("\n", "\r\n"))
    assert list(READERS[reader](root, "dev")) == documents != []
