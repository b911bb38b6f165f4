"""A cluster of several nodes, whose GPUs are declared but need not exist."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pyarrow.parquet as pq
import pytest
import yaml

from ecr.cluster import embedded_environment

ROOT = Path(__file__).parents[2]


@pytest.fixture
def address():
    home = os.environ["HOME"]
    with embedded_environment():
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            for resources in ({"num_cpus": 0}, {"num_cpus": 1, "num_gpus": 1}, {"num_cpus": 1, "num_gpus": 2}):
                cluster.add_node(**resources, node_ip_address="127.0.0.1", include_dashboard=False)
            os.environ["HOME"] = home
            yield cluster.address
        finally:
            cluster.shutdown()


def test_three_pools_on_a_clusters_gpus(address, model, texts, tmp_path):
    job = [sys.executable, ROOT / "jobs" / "run.py", ROOT / "examples" / "articles.jsonl", "--output", tmp_path]
    done = subprocess.run(
        [*job, "--address", address, "--pools", "separate", "--workers", "3"],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert "extract: 1 x 1 GPU; encode: 1 x 1 GPU; score: 1 x 1 GPU" in done.stderr
    expected = [mention.core_sentence for article in model.resolve(texts) for mention in article.mentions]
    assert pq.read_table(tmp_path / "mentions")["core_sentence"].to_pylist() == expected


def test_the_launchers_config_fits_rays_schema():
    folder = Path(importlib.util.find_spec("ray").origin).parent
    schema = json.loads((folder / "autoscaler" / "ray-schema.json").read_text())
    config = yaml.safe_load((ROOT / "cluster.yaml").read_text())
    assert list(jsonschema.Draft7Validator(schema).iter_errors(config)) == []
