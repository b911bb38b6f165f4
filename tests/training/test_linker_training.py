import json
import shutil
from pathlib import Path

import pytest

from ecr.cli import main
from ecr.linking.linker import LINKER, linker_for
from ecr.models.folder import SHIPPED, read_card, shipped_models

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def data(tmp_path):
    """The example articles, in which each "fire", "blaze" or "strike" is its story's event."""
    rows = [json.loads(line) for file in sorted(EXAMPLES.glob("*.jsonl")) for line in file.read_text().splitlines()]
    for row in rows:
        starts = [(row["text"].find(f" {word} ") + 1, word) for word in ("fire", "blaze", "strike")]
        story = row["id"].split("-")[0]
        row["mentions"] = [
            {"start": start, "end": start + len(word), "chain": story} for start, word in starts if start
        ]
    (tmp_path / "jsonl").mkdir()
    for split, chosen in {"train": rows, "dev": rows, "test": rows[:3]}.items():
        (tmp_path / "jsonl" / f"{split}.jsonl").write_text("\n".join(map(json.dumps, chosen)))
    return tmp_path


@pytest.fixture(autouse=True)
def loaded_once(model, monkeypatch):
    for module in "ecr.training.linker", "ecr.inference.api":
        monkeypatch.setattr(f"{module}.Engine", lambda *_, **__: model.engine)


def test_a_trained_linker_learns_its_corpus_and_is_used_with_its_model(data, monkeypatch, capsys):
    monkeypatch.setattr("ecr.training.linker._POOLS", 8)
    monkeypatch.setattr("ecr.training.linker._STEPS", 100)
    folder = shutil.copytree(SHIPPED / "fast", data / "model", ignore=shutil.ignore_patterns(LINKER))
    assert linker_for(str(folder)).fingerprint == linker_for("fast").fingerprint
    assert main(["train-linker", str(folder), "--data", str(data), "--corpus", "jsonl"]) == 0
    assert linker_for(str(folder)).fingerprint != linker_for("fast").fingerprint
    capsys.readouterr()
    assert main(["eval", "jsonl", "--data", str(data), "--model", str(folder), "--across", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["across_conll_gold"] == 1 > scores["across_conll_predicted"]
    assert {"across_conll_gold_no_singletons", "across_conll_predicted_no_singletons"} <= set(scores)

    own = linker_for(str(folder)).fingerprint
    assert main(["run", str(EXAMPLES / "articles.jsonl"), "--model", str(folder), "--output", str(data / "out")]) == 0
    (folder / LINKER).write_text("damaged")
    assert main(["link", str(data / "out"), "--workers", "1"]) == 0
    assert json.loads((data / "out" / "manifest.json").read_text())["links"]["linker"] == own

    assert main(["eval", "jsonl", "--data", str(data), "--model", str(folder), "--across"]) == 2
    assert "is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("arguments", [["casie"], ["jsonl", "--split", "test"], ["jsonl", "--write", "out"]])
def test_across_needs_events_that_span_articles(data, arguments, capsys):
    assert main(["eval", *arguments, "--data", str(data), "--across"]) == 2
    assert "across" in (error := capsys.readouterr().err) or "share an event" in error


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_linker_reads_the_vectors_of_its_own_model_alone(name):
    assert linker_for(name).basis_for(read_card(name).weights_sha256) is not None
    assert linker_for(name).basis_for("0" * 64) is None
