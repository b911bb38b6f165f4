from unittest.mock import patch

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from ecr.document import Document, MentionLabel
from ecr.errors import UserError
from ecr.inference.results import Mention
from ecr.metrics.answers import SETTINGS, Answer, Answers
from ecr.metrics.evaluation import score_answers
from ecr.metrics.export import write_answers
from ecr.metrics.files import score_files

AWKWARD = ["a", "é", "7", " ", "\t", "\n", "\r", "\x85", "-", "_", "|", "(7)", "(", ")", "#end document", "@After"]
TEXTS = st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join)


def answer(name, text, key, response):
    labels = tuple(MentionLabel(*span, chain=chain) for span, chain in key.items())
    mentions = [Mention(*span, "", None, 1, "", (), chain, 0, 0) for span, chain in response.items()]
    return Answer(Document(name, text, labels), mentions)


@st.composite
def both_settings(draw):
    """Spans may be empty, nest, cross, or start and end anywhere."""
    name, text = draw(TEXTS), draw(TEXTS)
    spans = st.tuples(*[st.integers(0, len(text))] * 2).map(lambda ends: tuple(sorted(ends)))
    key = draw(st.dictionaries(spans, st.sampled_from(["x", "y", None]), max_size=6))
    chains = st.integers(0, 2)
    gold = {span: draw(chains) for span in key}
    found = draw(st.dictionaries(st.sampled_from([*key, (0, 0)]) | spans, chains, max_size=6))
    return answer(name, text, key, found), answer(name, text, key, gold)


CROSSING = answer("", "a b c d", {(0, 3): "x", (2, 5): "x", (0, 5): "y"}, {(0, 3): 0, (2, 5): 1, (0, 5): 1})


@given(st.lists(both_settings(), min_size=1, max_size=3))
@example([(CROSSING, CROSSING)] * 2)
def test_the_files_score_as_the_evaluation_does(tmp_path_factory, articles):
    answers = Answers("triggers", *zip(*articles, strict=True))
    assume(answers.chains("gold"))
    with patch("ecr.metrics.evaluation.conll_interval", return_value=(0, 0)):  # For speed.
        printed = score_answers(answers)
    write_answers(answers, folder := tmp_path_factory.getbasetemp() / "export")
    for setting in SETTINGS:
        for ending in ("conll", "tbf"):
            scores = score_files(folder / f"{setting}.key.{ending}", folder / f"{setting}.response.{ending}")
            metrics = {name: getattr(scores, name).f1 for name in ("muc", "b3", "ceafe", "blanc")}
            for name, score in (metrics | {"conll": scores.conll, "avg": scores.avg}).items():
                assert score == pytest.approx(printed[f"{name}_{setting}"], abs=1e-12)
        key, response = (tokens(folder / f"{setting}.{side}.conll") for side in ("key", "response"))
        assert key == response
        assert all(len(columns) == 4 and set("".join(columns)).isdisjoint("#() ") for columns in key)


def tokens(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[:-1] for line in lines if line and not line.startswith(("#begin ", "#end "))]


def test_the_two_formats(tmp_path):
    key, response = {(2, 9): "x", (11, 15): "x"}, {(5, 9): 4}
    write_answers(Answers("triggers", [answer("a 1", "# re-shot (fire)", key, response)], []), tmp_path)
    words = ["-HASH-\t-", "re\t(0", "-\t-", "shot\t0)", "-LRB-\t-", "fire\t(0)", "-RRB-\t-"]
    assert (tmp_path / "predicted.key.conll").read_text().splitlines() == [
        "#begin document (a_1); part 000",
        *(f"a_1\t0\t{position}\t{word}" for position, word in enumerate(words)),
        "",
        "#end document",
    ]
    assert (tmp_path / "predicted.key.tbf").read_text().splitlines() == [
        "#BeginOfDocument a_1",
        "ecr\ta_1\tE1\t2,9\tre-shot\tEvent_Any\tActual",
        "ecr\ta_1\tE2\t11,15\tfire\tEvent_Any\tActual",
        "@Coreference\tR1\tE1,E2",
        "#EndOfDocument",
    ]


def test_a_setting_that_is_not_scored_leaves_no_files(tmp_path):
    write_answers(Answers("triggers", [CROSSING], [CROSSING]), tmp_path)
    write_answers(Answers("triggers", [], [CROSSING]), tmp_path)
    assert [path.name.split(".")[0] for path in tmp_path.iterdir()] == ["gold"] * 4


def test_a_corpus_without_chains_has_no_key(tmp_path):
    with pytest.raises(UserError, match="labels no chains"):
        write_answers(Answers("triggers", [], [answer("a", "fire", {(0, 4): None}, {(0, 4): 0})]), tmp_path)


def test_tbf_for_kbp_has_types_realis_and_the_corpus_ids(tmp_path):
    document = Document("rich-ere/NW_1", "Two died.", (MentionLabel(4, 8, "life_die", chain="a", realis="other"),))
    found = [Answer(document, [Mention(4, 8, "died", "Life.Injure", 1, "", (), 0, 0, 9, "generic")])]
    write_answers(Answers("triggers", found, found), tmp_path, for_kbp=True)
    for side, tags in (("key", "life_die\tOther"), ("response", "Life_Injure\tGeneric")):
        lines = ["#BeginOfDocument NW_1", f"ecr\tNW_1\tE1\t4,8\tdied\t{tags}", "#EndOfDocument"]
        assert (tmp_path / f"predicted.{side}.tbf").read_text().splitlines() == lines
