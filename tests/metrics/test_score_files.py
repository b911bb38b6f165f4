import pytest

from ecr.errors import UserError
from ecr.metrics.coreference import score_chains
from ecr.metrics.files import score_files


def conll(*columns, name="(storm); part 000"):
    tokens = "".join(f"storm\t{position}\t(2003)\t{column}\n" for position, column in enumerate(columns))
    return f"#begin document {name}\n{tokens}#end document\n"


def tbf(*lines):
    return "\n".join(["#BeginOfDocument storm", *lines, "#EndOfDocument\n"])


def mention(name, span, kind="Life_Die", rest="Actual"):
    return f"run\tstorm\t{name}\t{span}\tpassed away\t{kind}\t{rest}"


E1, E2 = mention("E1", "0,4"), mention("E2", "9,12;15,18", rest="Other\t0.5\t1e-3")
E3, E4 = mention("E3", "20,24"), mention("E4", "30,34")
EXPECTED = score_chains([({"a": 1, "b": 1, "c": 1, "d": 2}, {"a": 1, "b": 1, "c": 2, "d": 2})])
PAIRS = {
    "conll": (conll("(1)", "-", "(1", "(1)|1)", "(2)"), conll("(5)", "_", "(5", "5)(6)", "(6)")),
    "tbf": (
        tbf(E1, E2, E3, E4, "@Coreference\tR1\tE1,E2,E3", "@After\tA1\tE1,E4"),
        tbf("@Coreference\tR1\tE1,E2", E4, E3, E2, E1, "@Coreference\tR2\tE3, E4"),
    ),
}
SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: text.replace("\n", "\n \t\n\n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "spaces": lambda text: text.replace("\t", "   "),
    "comments": lambda text: text.replace("\n", "\n# a remark\n"),
    "no final newline": str.rstrip,
}


@pytest.fixture
def score(tmp_path):
    def score_texts(key, response):
        (tmp_path / "key").write_bytes(key.encode())
        (tmp_path / "response").write_bytes(response.encode())
        return score_files(tmp_path / "key", tmp_path / "response")

    return score_texts


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("file_format", PAIRS)
def test_files_as_people_save_them(score, file_format, saved_as):
    key, response = PAIRS[file_format]
    assert score(key, SAVED_AS[saved_as](response)) == EXPECTED


def test_the_key_decides_which_documents_count(score, caplog):
    both = conll("(1)", name="both")
    scores = score(both + conll("(1)", name="missed"), both + conll("(1)", name="extra"))
    assert (scores.b3.recall, scores.b3.precision) == (0.5, 1)
    assert '"missed"' in caplog.text
    assert '"extra"' in caplog.text
    assert score(both, "").avg == 0


def test_a_repeated_key_mention_stays_in_the_chain_met_first(score):
    assert score(conll("(1)", "(1)"), conll("(7)", "(3)|(7)")).conll == 1


@pytest.mark.parametrize(
    ("key", "response", "recall"),
    [
        ([E1], [mention("X", "0,4", "life.die", "Generic")], 1),
        ([E1], [mention("E1", "0,4", "Life_Injure")], 0),
        ([E1], [mention("E1", "0,5")], 0),
        ([E1], [mention("E1", "2,4;0,2")], 1),
        ([mention("E1", "t3,t5")], [mention("E1", "t5,t3")], 1),
        ([E1, mention("E2", "0,4", "Conflict_Attack")], [E1], 0.5),
        ([E1, mention("E2", "0,4")], [E1], 0.5),
    ],
)
def test_tbf_mentions_match_by_span_and_type(score, key, response, recall):
    assert score(tbf(*key), tbf(*response)).b3.recall == recall


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": the key is empty"),
        ("\nsome prose", "line 2: no document begins"),
        ("title\n" + conll("-"), "line 1: this line is in no document"),
        (conll("-", name=""), "line 1: .* needs a document name"),
        (conll("-") * 2, "line 4: a second document"),
        ("#begin document a\n", 'line 1: this document has no "#end document"'),
        ("#begin document a\n" + conll("-"), "line 2: the document begun on line 1"),
        (conll("-") + "#end document", 'line 4: .* has no "#begin document"'),
        (conll("-", "(1"), "line 3: .* opens a mention"),
        (conll("(1", "2)"), "line 3: .* closes a mention"),
        (conll("7"), 'line 2: the last column is "7"'),
        (conll("(1)|(2)"), "line 2: one span is marked twice"),
        (tbf("storm\tE1\t0,4\tpassed away\tLife_Die\tActual"), "line 2: a mention needs 7"),
        (tbf(mention("E1", "0-4")), 'line 2: the span is "0-4"'),
        (tbf(E1, E1), "line 3: .* already used on line 2"),
        (tbf(E1, "@Coref\tR1\tE1"), "line 3: unknown relation"),
        (tbf(E1, "@Coreference\tE1"), "line 3: a chain needs 3"),
        (tbf(E1, "@Coreference\tR1\tE1,E9"), 'line 3: .* no mention "E9"'),
        (tbf(E1, E2, "@Coreference\tR1\tE1,E2", "@Coreference\tR2\tE2"), "line 5: .* chain on line 4"),
        (tbf(E1, mention("E2", "0,4", "Other"), "@Coreference\tR1\tE1,E2"), "line 4: .* same span"),
    ],
)
def test_a_malformed_file_names_its_line_and_cause(score, text, message):
    with pytest.raises(UserError, match=f"key(, )?{message}"):
        score(text, "")


def test_a_repeated_spurious_mention_is_refused(score):
    with pytest.raises(UserError, match="response, line 3: one span is marked twice"):
        score(conll("(1)", "-"), conll("(1)", "(1)|(2)"))


def test_formats_must_agree(score):
    with pytest.raises(UserError, match=r"key is CoNLL but .*response is TBF"):
        score(conll("(1)"), tbf(E1))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="absent: No such file"):
        score_files(tmp_path / "absent", tmp_path / "absent")
