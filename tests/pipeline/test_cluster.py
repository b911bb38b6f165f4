"""A head with the job server, and nodes that come and go. Their GPUs are declared but need not exist."""

import importlib.util
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import jsonschema
import pytest
import yaml
from huggingface_hub.constants import HF_HUB_CACHE
from running import STAND_IN, finish, numbered, start, tables, wait_until, write_lines

import ecr
from ecr.cluster import embedded_environment

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def head():
    home = os.environ["HOME"]
    with embedded_environment():
        os.environ["HF_HUB_CACHE"] = HF_HUB_CACHE  # The nodes have a HOME of their own.
        from ray._common.test_utils import wait_for_condition
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            # Ports of its own, since any other Ray on this machine holds the usual ones.
            ports = {"dashboard_port": 0, "dashboard_agent_listen_port": 0}
            node = cluster.add_node(num_cpus=0, node_ip_address="127.0.0.1", dashboard_host="127.0.0.1", **ports)
            job_agents = partial(node.get_gcs_client().internal_kv_keys, b"DASHBOARD_AGENT_ADDR_NODE_ID", b"dashboard")
            wait_for_condition(job_agents, timeout=120)  # A submission waits only ten seconds for one.
            os.environ["HOME"] = home
            yield cluster
        finally:
            cluster.shutdown()


@pytest.fixture
def add_node(head):
    yield lambda gpus, cpus=1: head.add_node(num_cpus=cpus, num_gpus=gpus, node_ip_address="127.0.0.1")
    for node in list(head.worker_nodes):
        head.remove_node(node)


def submit(head, script, *arguments):
    """With no working folder: nodes on one machine would each unpack it over the driver's."""
    ray = [Path(sys.executable).with_name("ray"), "job", "submit", "--address", f"http://{head.head_node.webui_url}"]
    command = [*ray, "--", sys.executable, ROOT / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_submitted_job_on_three_pools_gives_the_rows_of_one_model(head, add_node, model, texts, tmp_path):
    add_node(gpus=1), add_node(gpus=2)
    options = ["--output", tmp_path / "out", "--pools", "separate", "--workers", "3"]
    printed = submit(head, "jobs/run.py", ROOT / "examples" / "articles.jsonl", *options)
    assert "extract: 1 x 1 GPU; encode: 1 x 1 GPU; score: 1 x 1 GPU" in printed
    found = [
        (row["core_sentence"], int(row["chain_id"].rpartition("c")[2])) for row in tables(tmp_path / "out")["mentions"]
    ]
    assert found == [(m.core_sentence, m.chain) for article in model.resolve(texts) for m in article.mentions]


@pytest.mark.slow
def test_submitted_training(head, add_node, tiny_config, tmp_path):
    add_node(gpus=0, cpus=2)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(tiny_config))
    options = ["--data", tmp_path, "--output", tmp_path / "model", "--max-steps", "2"]
    submit(head, "jobs/train.py", tmp_path / "config.yaml", *options)
    assert ecr.load(tmp_path / "model").resolve(["A fire."])[0].text == "A fire."


@pytest.mark.slow
def test_pools_wait_for_a_node_grow_with_another_and_survive_losing_the_first(head, add_node, tmp_path):
    source = write_lines(tmp_path / "a.jsonl", numbered(1600, "PAUSE 0.02"))
    process = start(STAND_IN, source, "-o", tmp_path / "out", "--address", head.address, "--workers", 2)

    def published(parts):
        wait_until(lambda: len(list(tmp_path.glob("out/articles/*"))) >= parts, process)

    wait_until((tmp_path / "out" / ".ecr-unfinished").exists, process)
    first = add_node(gpus=1)
    published(1)
    add_node(gpus=1)
    published(4)
    head.remove_node(first, allow_graceful=False)
    plans = [line.split(": ")[1] for line in finish(process).splitlines() if line.startswith("Starting actors")]
    assert (plans[0], plans[1], plans[-1]) == ("1 x 1 GPU)", "2 x 1 GPU)", "1 x 1 GPU)")
    assert [row["source_id"] for row in tables(tmp_path / "out")["mentions"]] == list(map(str, range(1600)))


def test_the_launchers_config_fits_rays_schema():
    folder = Path(importlib.util.find_spec("ray").origin).parent
    schema = json.loads((folder / "autoscaler" / "ray-schema.json").read_text())
    config = yaml.safe_load((ROOT / "cluster.yaml").read_text())
    assert list(jsonschema.Draft7Validator(schema).iter_errors(config)) == []
    assert config["provider"]["use_internal_ips"]
    assert not any("0.0.0.0" in command for command in config["head_start_ray_commands"])
