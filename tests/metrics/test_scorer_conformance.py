"""The official scorers' own cases. They are fetched data, so these tests skip without them."""

import json
from dataclasses import astuple
from pathlib import Path

import pytest

from ecr.errors import UserError
from ecr.metrics.files import score_files

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
CONLL, TBF = DATA / "conll-scorer-cases", DATA / "tbf-cases"

pytestmark = pytest.mark.skipif(
    not (CONLL.is_dir() and TBF.is_dir()), reason="needs the scorer cases in ../shared/data"
)


def assert_official(scores, official, case):
    for ours, theirs in {"muc": "muc", "b3": "bcub", "ceafe": "ceafe", "blanc": "blanc"}.items():
        expected = [official[theirs][part] for part in ("recall", "precision", "f1")]
        assert astuple(getattr(scores, ours)) == pytest.approx(expected, abs=1e-9), (case, ours)
    assert scores.conll == pytest.approx(official["conll_f1"], abs=1e-9), case


def write_conll(path, documents, side):
    lines = []
    for document in documents:
        if document[side] is not None:
            marks = [[] for _ in range(document["n_tokens"])]
            for chain, spans in enumerate(document[side]):
                for start, end in spans:
                    marks[start].append(f"({chain})" if start == end else f"({chain}")
                    if start != end:
                        marks[end].append(f"{chain})")
            tokens = [f"word\t{'|'.join(token) or '-'}" for token in marks]
            lines += [f"#begin document {document['doc_id']}", *tokens, "#end document"]
    path.write_text("\n".join(lines))
    return path


def test_reference_cases():
    cases = json.loads((CONLL / "expected.json").read_text())
    assert cases
    for name, case in cases.items():
        assert_official(score_files(CONLL / case["key"], CONLL / case["response"]), case["official"], name)


def test_generated_cases(tmp_path):
    cases = [json.loads(line) for line in (CONLL / "random.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        key, response = (write_conll(tmp_path / side, case["documents"], side) for side in ("key", "response"))
        assert_official(score_files(key, response), case["official"], case["id"])


@pytest.mark.parametrize("suffix", ["tbf", "conll"])
def test_a_perfect_response_in_both_formats(suffix):
    assert score_files(TBF / f"coref/TestA.key.{suffix}", TBF / f"coref/TestA_correct.response.{suffix}").avg == 1


@pytest.mark.parametrize(
    ("folder", "response", "b3_recall"),
    [
        ("char", "system_A", 1),
        ("char", "temporal", 1),
        ("token", "sample_system_A", 1),
        ("token", "sample_system_B", 1 / 3),
        ("token", "sample_system_C", 2 / 3),
        ("token", "sample_system_D", 0),
    ],
)
def test_tbf_examples(folder, response, b3_recall):
    scores = score_files(TBF / folder / "gold.tbf", TBF / folder / f"{response}.tbf")
    assert scores.b3.recall == pytest.approx(b3_recall)


def test_malformed_tbf_examples():
    key = TBF / "malformed/correct_example.key.tbf"
    invented_token = key.with_name("system_with_invented_token.response.tbf")
    assert score_files(key, invented_token).muc.f1 == 0  # With no token table, it is just a wrong mention.
    for response in set(key.parent.glob("*.tbf")) - {key, invented_token}:
        with pytest.raises(UserError, match=rf"{response.name}, line \d+: "):
            score_files(key, response)
