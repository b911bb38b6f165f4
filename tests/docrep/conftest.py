from dataclasses import replace

import pytest
import torch

from ecr.docrep.config import DocrepTraining
from ecr.training.job import TrainingJob
from ecr.training.trainer import Trainer

TAGGED = ["They/PRP fire/VBP guns/NNS ./.", "The/DT fire/NN spread/VBD ./.", "We/PRP saw/VBD the/DT guns/NNS ./."]


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A treebank of one invented document."""
    root = tmp_path_factory.mktemp("data")
    sentences = [[token.split("/") for token in sentence.split()] for sentence in TAGGED]
    files = {
        "skel/news/a.xml.gold_skel": [[f"a 0 0 [WORD] {tag} * - -" for _, tag in words] for words in sentences],
        "ud_sources/news/a.xml.conllu": [
            [f"{n}\t{word}\t_\t_\t_\t_\t0\troot\t_\t_" for n, (word, _) in enumerate(words, 1)] for words in sentences
        ],
        "ewt.train.txt": [["news/a.xml"]],
        "ewt.dev.txt": [["news/a.xml"]],
    }
    for name, blocks in files.items():
        (path := root / "propbank-ewt" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(map("\n".join, blocks)) + "\n")
    return root


@pytest.fixture(scope="session")
def keys(tiny_config):
    widths = dict.fromkeys(["word_width", "sentence_width", "scorer_width", "character_filters"], 20)
    model = {"kind": "docrep", "encoder": tiny_config["model"]["encoder"], "tags": None, "window": 32, **widths}
    return tiny_config | {"model": model | {"document_width": 67, "dropout": 0, "attention_dropout": 0}}


@pytest.fixture(scope="session")
def job(keys, data):
    return TrainingJob.read(DocrepTraining(**keys), data, 4)


@pytest.fixture(scope="session")
def taught(job):
    """Two short articles, and a model that has learned them by heart."""
    documents = [
        replace(d, mentions=tuple(replace(m, realis="other" if m.start % 2 else "actual") for m in d.mentions))
        for d in sorted(job.corpora[0], key=lambda d: len(d.text))[:2]
    ]
    model = job.config.model.model_copy(update={"spans_per_word": 0.5})
    config = job.config.model_copy(update={"model": model, "epochs": 50, "learning_rate": 2e-2})
    trainer = Trainer(replace(job, config=config, corpora=[documents], max_steps=None), torch.device("cpu"))
    while trainer.step < len(trainer.batches):
        trainer.take_step()
    return documents, trainer.export()
