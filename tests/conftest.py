import json
from pathlib import Path

import pytest
from hypothesis import settings

import ecr

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parents[1] / "examples" / "articles.jsonl"


@pytest.fixture(scope="session")
def records():
    return [json.loads(line) for line in EXAMPLES.read_text().splitlines()]


@pytest.fixture(scope="session")
def texts(records):
    return [record["text"] for record in records]


@pytest.fixture(scope="session")
def model():
    return ecr.load("fast")


@pytest.fixture(scope="session")
def tokenizer(model):
    return model.engine.network.tokenizer
