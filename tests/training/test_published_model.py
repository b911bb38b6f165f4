"""ECR-CS as published, and its ablations."""

from pathlib import Path

import pytest
import torch
import yaml

from ecr.document import Document, MentionLabel
from ecr.inference.engine import Engine
from ecr.training.config import read_training_config
from ecr.training.job import TrainingJob
from ecr.training.trainer import Trainer

CONFIGS = Path(__file__).parents[2] / "jobs" / "configs"


def trained(tmp_path, tiny_config, *overrides):
    tiny = {"model": tiny_config["model"], "train": [{"corpus": "invented", "first": 16}], "dev": [], "epochs": 1}
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(tiny))
    config = read_training_config(CONFIGS / "ecr-cs.yaml", [tmp_path / "tiny.yaml", *overrides])
    trainer = Trainer(TrainingJob.read(config, tmp_path), torch.device("cpu"))
    assert list(map(len, trainer.batches)) == [8, 8]
    assert trainer.take_step()["pairs"] > 0
    return Engine(trainer.export(), "cpu")


@pytest.mark.parametrize(
    ("ablation", "parts"),
    [
        ([], {"gate", "core_pair", "gated_pair"}),
        (["no-gate"], {"core_pair", "context_pair"}),
        (["no-context"], {"core_pair"}),
        (["no-core"], {"context_pair"}),
    ],
)
def test_each_variant_trains_its_own_parts_and_no_others(tmp_path, tiny_config, ablation, parts):
    network = trained(tmp_path, tiny_config, *(CONFIGS / "ecr-cs" / f"{name}.yaml" for name in ablation)).network
    assert {name for name, _ in network.pair_scorer.named_children()} == {*parts, "dropout", "score"}
    assert not list(network.cheap_scorer.parameters())


def test_candidates_are_all_earlier_mentions_of_the_same_type(tmp_path, tiny_config):
    mentions = tuple(MentionLabel(5 * n, 5 * n + 4, "AB"[n % 2]) for n in range(24))
    [extraction] = trained(tmp_path, tiny_config).extract([Document("", "fire " * 24, mentions)])
    pairs = zip(extraction.pairs.later, extraction.pairs.earlier, strict=True)
    assert sorted(pairs) == [(i, j) for i in range(24) for j in range(i) if i % 2 == j % 2]


@pytest.mark.parametrize("corpus", ["ecbplus", "casie"])
def test_an_override_keeps_the_keys_that_it_does_not_name(corpus):
    config = read_training_config(CONFIGS / "ecr-cs.yaml", [CONFIGS / "ecr-cs" / f"{corpus}.yaml"])
    assert (config.model.width, config.model.dropout, config.model.resolver.features) == (500, 0.5, False)
    assert "MiniLM" in config.model.encoder.name
