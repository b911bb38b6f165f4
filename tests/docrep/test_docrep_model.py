import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import safetensors.numpy
import torch
import yaml

import ecr
from ecr.cli import main
from ecr.docrep import stages, words
from ecr.docrep.config import TAGS, DocrepTraining, Glove, Thresholds
from ecr.docrep.objective import DocrepObjective
from ecr.docrep.prepare import read_glove
from ecr.docrep.tagger import tag
from ecr.document import Document, MentionLabel
from ecr.errors import UserError
from ecr.inference.engine import Engine
from ecr.metrics.evaluation import evaluate
from ecr.models.int8 import has_int8
from ecr.models.weights import load_network
from ecr.pipeline.work import unwrap, wrap
from ecr.training.batches import Example
from ecr.training.config import read_training_config
from ecr.training.job import TrainingJob
from ecr.training.trainer import Trainer

CONFIGS = Path(__file__).parents[2] / "jobs" / "configs"
CPU = torch.device("cpu")
TEXT = "A fire hit the mill. The fire is out."


@pytest.fixture(scope="module")
def folder(taught, tmp_path_factory):
    taught[1].save(folder := tmp_path_factory.mktemp("docrep"))
    return folder


@pytest.fixture(scope="module")
def docrep(folder):
    return ecr.load(folder, device="cpu")


@pytest.fixture(scope="module")
def objective(taught, job):
    return DocrepObjective(load_network(taught[1]), job.config).train()


def test_it_learns_triggers_chains_types_and_realis(taught, docrep):
    documents = taught[0]
    scores = evaluate(docrep.engine.resolve, documents)
    assert min(scores[name] for name in ("trigger_f1", "muc_predicted", "muc_gold", "no_type_right")) > 0.8
    for document, article in zip(documents, docrep.engine.resolve(documents), strict=True):
        assert [m.realis for m in article.mentions] == [m.realis for m in document.mentions]
        assert {(m.arguments, m.core_sentence) for m in article.mentions} == {((), "")}


def test_realis_is_never_read_from_the_labels(taught, docrep):
    document = taught[0][0]
    other = replace(document, mentions=tuple(replace(m, realis="generic", chain="x") for m in document.mentions))
    first, second = docrep.engine.resolve([document, other])
    assert first == second


@pytest.mark.parametrize(
    ("labels", "judged", "taught_losses"),
    [
        ({}, (), {"crf"}),
        ({}, ((0, 20),), {"crf", "triggers", "word_attention", "sentence_attention"}),
        ({"type": ""}, (), {"crf", "types"}),
        ({"realis": "generic"}, (), {"crf", "realis"}),
        ({"chain": "fire"}, (), {"crf", "pairs"}),
    ],
)
def test_a_corpus_teaches_only_what_it_labels(objective, labels, judged, taught_losses):
    document = Document("", TEXT, (MentionLabel(2, 6, **labels), MentionLabel(25, 29, **labels)), judged)
    assert {name for name, loss in objective([Example(document, 0)]).items() if loss > 0} == taught_losses


def test_workers_shares_add_up_to_the_whole_batch(job, objective):
    batch = [Example(document, 0) for document in (*job.corpora[0][:2], Document("", ""))]

    def gradients(shares):
        objective.zero_grad()
        for share in shares:
            sum(objective(share).values()).backward()
        return [parameter.grad.clone() for parameter in objective.parameters()]

    torch.testing.assert_close(gradients([example] for example in batch), gradients([batch]), atol=1e-2, rtol=1e-3)


def test_a_resumed_run_equals_an_unbroken_one(job, tmp_path):
    model = job.config.model.model_copy(update={"dropout": 0.2, "document_vector": False, "crf": False, "cell": "lstm"})
    job = replace(job, config=job.config.model_copy(update={"model": model}))
    unbroken, resumed = Trainer(job, CPU), Trainer(job, CPU)
    unbroken.take_step()
    unbroken.save_state(tmp_path)
    resumed.load_state(tmp_path)
    for trainer in (unbroken, resumed):
        trainer.take_step()
    assert resumed.export().weights == unbroken.export().weights


@pytest.mark.parametrize("precision", ["fp32", "bf16", *["int8"] * has_int8()])
def test_a_result_depends_on_neither_its_batch_nor_the_threads(taught, texts, precision):
    engine, threads = Engine(taught[1], "cpu", precision), torch.get_num_threads()
    documents = [Document("", text) for text in (taught[0][0].text, *texts[:2])]

    def last_article(batch, threads):
        torch.set_num_threads(threads)
        extraction = engine.stages.extract(batch)
        own = extraction.mentions.triggers.article == len(batch) - 1
        numbers = [column[own].tolist() for column in extraction.found[2:]]
        return numbers, engine.stages.score(unwrap(wrap(extraction))).articles()[-1]

    try:
        for document in documents[:2]:
            alone = last_article([document], 1)
            assert alone[1].mentions
            assert last_article([*documents * 5, Document("", ""), document], 3) == alone
    finally:
        torch.set_num_threads(threads)


def test_given_mentions_come_back_exactly(docrep):
    text = TEXT + " It burned" + " on and" * 30
    spans = [(0, len(text)), (2, 6), (3, 5), (3, 27), (6, 7), (25, 29), (41, len(text))]
    given = [{"start": start, "end": end, "type": f"type {start}"} for start, end in reversed(spans)]
    empty, blank, none, article = docrep.resolve(
        ["", " \n", {"text": TEXT, "mentions": []}, {"text": text, "mentions": given}]
    )
    assert empty.mentions == blank.mentions == none.mentions == ()
    assert [(m.start, m.end, m.type, m.score) for m in article.mentions] == [(a, b, f"type {a}", 1) for a, b in spans]
    assert all(len({mention.type for mention in chain}) == 1 for chain in article.chains)
    assert docrep.resolve([""])[0].mentions == ()


def test_a_long_article_is_read_in_bounded_passes_and_linked_across_them(taught, docrep, monkeypatch):
    monkeypatch.setattr(words, "SECTION", 100)
    monkeypatch.setattr(stages, "_CPU_WORDS", 100)
    config = docrep.engine.network.config.model_copy(update={"thresholds": Thresholds(link=-1e4)})
    monkeypatch.setattr(docrep.engine.network, "config", config)
    text, rows = "\n\n".join([taught[0][0].text] * 8), []
    with docrep.engine.network.context.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0]))):
        [article] = docrep.resolve([text])
    assert len(rows) > 3 and max(rows) <= 150
    assert article.mentions[-1].start > 0.9 * len(text)
    assert len(article.chains) == 1


def test_the_tagger_reads_context(job, tokenizer):
    pieces = tokenizer(["They fire guns. The fire spread."])
    tags = tag(safetensors.numpy.load(job.fixed)["tagger"], words.Words.of(pieces, words.section_bounds(pieces)))
    assert " ".join(TAGS[number] for number in tags) == "PRP VBP NNS . DT NN VBD ."


def test_glove_is_stored_with_the_model(keys, data, tmp_path):
    (path := tmp_path / "glove.txt").write_text("4 2\nfire 1 -2\n. . . 0 0\nFire 3 0\nhit 1 5\n")
    config = DocrepTraining(**keys | {"model": keys["model"] | {"glove": {"path": str(path), "words": 3}}})
    trainer = Trainer(TrainingJob.read(config, data, 1), CPU)
    trainer.take_step()
    trainer.export().save(tmp_path)
    path.unlink()
    network = ecr.load(tmp_path).engine.network
    pieces = network.tokenizer(["FIRE Fire hit"])
    vectors = network.tokens.static(words.Words.of(pieces, words.section_bounds(pieces)))
    assert vectors.tolist() == [[64, -127], [127, 0], [0, 0]]


@pytest.mark.parametrize("lines", ["a 1 2\nb 1", "a 1 2\nb 1 x", "a 1 2\nb 1 nan", "\na"])
def test_a_bad_glove_line_is_named(tmp_path, lines):
    (path := tmp_path / "glove.txt").write_text(lines)
    with pytest.raises(UserError, match="line 2: expected a word and"):
        read_glove(Glove(path=str(path)))


@pytest.mark.parametrize(
    ("model_keys", "other_keys", "message"),
    [
        ({"kind": "docrap"}, {}, "choose from gated, docrep"),
        ({"tags": ["NOUN"]}, {}, "NOUN is not a Penn tag"),
        ({"glove": {"path": "absent.txt"}}, {}, "cannot read the GloVe file absent.txt"),
        ({}, {"piece_dropout": 0.1}, "piece_dropout"),
        ({}, {"loss_weights": {"crf": 1}}, "must sum to 1"),
        ({}, {}, "the tagger learns from propbank"),
    ],
)
def test_a_mistake_gets_one_line(keys, tmp_path, capsys, model_keys, other_keys, message):
    (path := tmp_path / "config.yaml").write_text(
        yaml.safe_dump(keys | other_keys | {"model": keys["model"] | model_keys})
    )
    assert main(["train", str(path), "--data", str(tmp_path), "--output", str(tmp_path / "out")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_its_folder_is_of_a_later_format_and_takes_no_own_types(folder):
    assert json.loads((folder / "model.json").read_bytes())["format_version"] == 2
    with pytest.raises(UserError, match="only the types that it was trained on"):
        ecr.load(folder, types={"Fire": "Something burns."})


def test_it_has_no_vectors_to_train_a_linker_on(folder, tmp_path, capsys):
    (tmp_path / "jsonl").mkdir()
    line = json.dumps({"text": TEXT, "mentions": [{"start": 2, "end": 6, "chain": "fire"}]})
    (tmp_path / "jsonl" / "train.jsonl").write_text(f"{line}\n{line}")
    assert main(["train-linker", str(folder), "--data", str(tmp_path), "--corpus", "jsonl"]) == 2
    assert "gives no vectors" in capsys.readouterr().err


def test_fine_tuning_keeps_the_tagger(folder, taught, tmp_path):
    keys = {"start_from": str(folder), "licence": "", "train": [{"corpus": "invented"}], "epochs": 1}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(keys))
    trainer = Trainer(TrainingJob.read(read_training_config(tmp_path / "config.yaml"), tmp_path), CPU)
    assert load_network(trainer.export()).fixed["tagger"].equal(load_network(taught[1]).fixed["tagger"])


def test_the_configs():
    for name in ("baseline", "no-crf", "no-document"):
        model = read_training_config(CONFIGS / "docrep.yaml", [CONFIGS / "docrep" / f"{name}.yaml"]).model
        assert (model.document_vector, model.crf) == (name == "no-crf", name == "no-document")
    assert len(set(read_training_config(CONFIGS / "docrep" / "kbp.yaml").model.types)) == 38


@pytest.mark.slow
def test_it_trains_on_two_workers_and_runs_in_separate_pools(keys, data, folder, docrep, taught, tmp_path):
    def command(*arguments):
        done = subprocess.run([sys.executable, "-m", "ecr", *map(str, arguments)], capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode()

    (config := tmp_path / "config.yaml").write_text(yaml.safe_dump(keys))
    command("train", config, "--data", data, "--output", tmp_path / "model", "--workers", 2, "--max-steps", 2)
    assert ecr.load(tmp_path / "model").resolve([{"text": TEXT, "mentions": [{"start": 2, "end": 6}]}])[0].mentions

    texts, source, output = [document.text for document in taught[0]], tmp_path / "a.jsonl", tmp_path / "out"
    source.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    command("run", source, "--output", output, "--model", folder, "--pools", "separate", "--link")
    command("view", output)
    triggers = [mention.trigger for article in docrep.resolve(texts) for mention in article.mentions]
    assert sorted(pq.read_table(output / "mentions")["trigger"].to_pylist()) == sorted(triggers)
    assert pq.read_table(output / "events").num_rows
