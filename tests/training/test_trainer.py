import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from ecr.corpora.catalogue import read_corpus
from ecr.document import ROLES, ArgumentLabel, Document, MentionLabel
from ecr.models.config import Adapters
from ecr.models.folder import SHIPPED, read_card, read_encoder, read_model, shipped_models
from ecr.models.network import Network
from ecr.models.weights import load_network
from ecr.training.batches import Example, plan_batches, worker_share
from ecr.training.config import TrainingConfig, read_training_config
from ecr.training.job import TrainingJob
from ecr.training.objective import Objective
from ecr.training.trainer import Trainer

CONFIGS = Path(__file__).parents[2] / "jobs" / "configs"
CPU = torch.device("cpu")
TEXT = "A fire hit the mill. The fire is out."


@pytest.fixture(scope="module")
def job(tiny_config):
    config = TrainingConfig(**tiny_config)
    return TrainingJob(config, read_encoder(config.model.encoder), [read_corpus("invented", Path(), "train")], {}, 6)


@pytest.fixture(scope="module")
def objective(job):
    return Objective(Network(job.config.model, job.encoder), job.config)


@pytest.mark.parametrize(
    ("labels", "judged", "taught"),
    [
        ({}, (), set()),
        ({}, ((0, 20),), {"triggers"}),
        ({"type": ""}, (), {"types"}),
        ({"arguments": (ArgumentLabel("arg1", 11, 19),)}, (), {"arguments"}),
        ({"arguments": (), "unknown_roles": frozenset(ROLES)}, (), set()),
        ({"chain": "fire"}, (), {"cheap_pairs", "pairs"}),
    ],
)
def test_a_corpus_teaches_only_what_it_labels(objective, labels, judged, taught):
    document = Document("", TEXT, (MentionLabel(2, 6, **labels), MentionLabel(25, 29, **labels)), judged)
    assert {name for name, loss in objective([Example(document, 0)]).items() if loss > 0} == taught


@pytest.mark.parametrize("workers", [2, 5])
def test_workers_shares_add_up_to_the_whole_batch(job, objective, workers):
    batch = [Example(document, 0) for document in (*job.corpora[0][:2], Document("", TEXT, (), ((0, 5),)))]

    def gradients(shares):
        objective.zero_grad(set_to_none=False)
        for share in shares:
            sum(objective(share).values()).backward()
        return [parameter.grad.clone() for parameter in objective.parameters()]

    whole = gradients([batch])
    torch.testing.assert_close(
        gradients(worker_share(batch, n, workers) for n in range(workers)), whole, atol=1e-3, rtol=1e-3
    )


def test_a_sampled_corpus_shows_every_document(job):
    config = job.config.model_copy(
        update={"epochs": 4, "train": [job.config.train[0].model_copy(update={"share": 0.25})]}
    )
    documents = job.corpora[0][:20]
    assert sorted(e.document.id for batch in plan_batches(config, [documents]) for e in batch) == sorted(
        d.id for d in documents
    )


def test_a_resumed_run_equals_an_unbroken_one(job, tmp_path):
    model = job.config.model.model_copy(update={"dropout": 0.2})
    job = replace(job, config=job.config.model_copy(update={"model": model, "piece_dropout": 0.1}))
    unbroken, resumed = Trainer(job, CPU), Trainer(job, CPU)
    for _ in range(3):
        unbroken.take_step()
    unbroken.save_state(tmp_path)
    resumed.load_state(tmp_path)
    for trainer in (unbroken, resumed):
        while trainer.step < 6:
            trainer.take_step()
    torch.testing.assert_close(resumed.objective.state_dict(), unbroken.objective.state_dict(), atol=1e-6, rtol=0)


def test_adapters_are_all_that_is_stored_of_the_encoders_matrices(job):
    model = job.config.model.model_copy(update={"adapters": Adapters(rank=2)})
    config = job.config.model_copy(update={"model": model, "encoder_learning_rate": 1e-2})
    trainer = Trainer(replace(job, config=config), CPU)
    for _ in range(3):
        trainer.take_step()
    files, trained = trainer.export(), trainer.objective.network.learned()
    assert trained["encoder.layers.0.expand.up"].abs().max() > 0.01
    assert b"expand.weight" not in files.weights
    torch.testing.assert_close(load_network(files).learned(), trained, atol=5e-3, rtol=0)


def test_training_learns_and_the_stored_model_is_the_trained_one(job):
    documents = job.corpora[0][:2]
    config = job.config.model_copy(update={"epochs": 60, "learning_rate": 1e-2, "encoder_learning_rate": 1e-2})
    trainer = Trainer(TrainingJob(config, job.encoder, [documents], {"seen": documents}), CPU)
    while trainer.step < len(trainer.batches):
        trainer.take_step()
    model = trainer.export()
    assert model.card.format_version == 1
    assert min(model.card.dev_scores["seen"][name] for name in ("trigger_f1", "argument_f1", "conll_gold")) > 0.8
    torch.testing.assert_close(
        load_network(model).state_dict(), trainer.objective.network.state_dict(), atol=5e-3, rtol=0
    )


@pytest.mark.parametrize("name", shipped_models())
def test_the_shipped_config_made_the_shipped_model(name):
    config, card = read_training_config(CONFIGS / f"{name}.yaml"), read_card(name)
    assert config.model == card.config
    assert config.on_card(card.training["steps"]) == card.training


def test_any_change_of_a_label_changes_the_recipe(job):
    first, *others = job.corpora[0]
    for change in [{"type": "Other"}, {"chain": "other"}, {"arguments": None}, {"realis": "other"}]:
        changed = replace(first, mentions=(replace(first.mentions[0], **change), *first.mentions[1:]))
        assert replace(job, corpora=[[changed, *others]]).recipe != job.recipe


def test_the_recipe_of_a_run_that_an_earlier_release_began_still_holds(job):
    first, *others = job.corpora[0]
    labelled = replace(first, genre="forum", mentions=tuple(replace(m, realis="other") for m in first.mentions))
    recipe = replace(job, config=read_training_config(CONFIGS / "fast.yaml"), corpora=[[labelled, *others]]).recipe
    assert (recipe["data"], recipe["labels"]) == (["93c88b882b60872e"], ["637a3b0ec4d4e16a"])
    assert recipe["config"]["model"] == json.loads((SHIPPED / "fast" / "model.json").read_bytes())["config"]
    assert recipe["config"].keys() - {"model", "licence"} == read_card("fast").training.keys() - {"steps"}


def test_fine_tuning_starts_from_the_shipped_weights(job):
    config, start = read_training_config(CONFIGS / "fine-tune.yaml"), read_model("fast")
    trainer = Trainer(TrainingJob(config, start.encoder, job.corpora * 2, {}, 1, start), CPU)
    assert trainer.objective.network.training
    torch.testing.assert_close(trainer.objective.network.state_dict(), load_network(start).state_dict())
