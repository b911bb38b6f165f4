import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

import ecr
from ecr.models.folder import read_model
from ecr.storage import lease, s3_requests

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# No test may find real AWS credentials, or ask a metadata service for them.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ |= dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"], os.devnull)
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

# Tests that run side by side share the cores, with each other and with Ray's workers.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ |= {"OMP_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive", "RAY_worker_niceness": "0"}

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


@pytest.fixture(scope="session")
def s3_server():
    from s3_mock import serve  # Slow to import.

    with serve() as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """A new bucket, which child processes reach too. In this process, retries and leases wait less."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.2)
    monkeypatch.setattr(lease, "WATCH_SECONDS", 2)
    s3_requests.client.cache_clear()
    s3_server.new_bucket()
    yield s3_server
    s3_requests.client.cache_clear()


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    """Trains a random one-layer encoder on the invented articles, which need no data folder."""
    import safetensors.torch
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    shape = transformers.BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64)
    shape.to_json_file(folder / "config.json", use_diff=False)
    safetensors.torch.save_file(transformers.BertModel(shape).state_dict(), folder / "model.safetensors")
    (folder / "tokenizer.json").write_bytes(read_model("fast").encoder.tokenizer)
    return {
        "model": {"encoder": {"name": str(folder)}, "width": 16, "dropout": 0, "encoder_dropout": 0},
        "licence": "none",
        "train": [{"corpus": "invented"}],
        "epochs": 1,
        "batch_characters": 2500,
        "checkpoint_steps": 4,
    }
