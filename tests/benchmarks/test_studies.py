from dataclasses import replace
from pathlib import Path

import pytest
from studies import trials, tuning
from studies.papers import FULL, STUDIES
from studies.table import print_table

from ecr.document import Document, MentionLabel
from ecr.training.config import read_training_config
from ecr.training.job import TrainingJob

CONFIG = read_training_config(Path(__file__).parents[2] / "jobs" / "configs" / "fast.yaml")
UNJUDGED = [
    Document("a", "A fire hit the mill. The fire is out.", tuple(MentionLabel(n, n + 4, chain="fire") for n in (2, 25)))
]


def test_a_corpus_that_judges_no_text_is_tuned_and_scored_on_gold_mentions(files, model, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(trials, "trained", lambda *_: files)
    monkeypatch.setattr(tuning, "LINK_THRESHOLDS", [100, -100])
    monkeypatch.setattr(model.engine.network, "config", files.card.config)  # Tuning changes it.
    for module in trials, tuning:
        monkeypatch.setattr(module, "Engine", lambda _: model.engine)
    monkeypatch.setattr("ecr.metrics.bootstrap._interval", lambda *_: (0, 0))  # For speed.
    study = STUDIES["docrep"]._replace(reference=FULL)
    trial = trials.Trial(TrainingJob(CONFIG, files.encoder, [], {}), tmp_path / "result.json.gz", tmp_path)
    trials.run(study, UNJUDGED, UNJUDGED, trial)
    result = trials.read_result(trial.result)
    assert result["thresholds"] == files.card.config.thresholds.model_dump() | {"link": -100}
    print_table(study, {FULL: [result]})
    rows = [line.split(" | ")[:3] for line in capsys.readouterr().out.splitlines()[2:4]]
    assert rows == [["| Gold triggers", FULL, "100.0"], ["| Gold triggers", "same lemma", "100.0"]]


def test_a_kept_model_is_used_only_if_the_same_config_made_it(files, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "Trainer", lambda *_: pytest.fail("trained again"))
    training = CONFIG.model_copy(update={"batch_articles": 8})
    replace(files, card=files.card.model_copy(update={"training": training.on_card(1)})).save(tmp_path)
    assert trials.trained(TrainingJob(training, files.encoder, [], {}), tmp_path).weights == files.weights
    with pytest.raises(pytest.fail.Exception, match="trained again"):
        trials.trained(TrainingJob(CONFIG, files.encoder, [], {}), tmp_path)
