"""Kills actors, nodes and the driver at seeded moments, and compares the rows with an unbroken run's.

`python benchmarks/fault_drill.py ROOT`. It runs the real model on a local cluster of a head and two nodes.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
import psutil
import pyarrow.parquet as pq
import typer

from ecr.archive.tables import SCHEMAS
from ecr.cluster import embedded_environment
from ecr.corpora.catalogue import read_corpus

FAULTS = ("actor", "node", "driver")
PAUSE_SECONDS = 1, 14


class Drill:
    def __init__(self, cluster: Any, source: Path, output: Path, seed: int) -> None:
        self.cluster, self.source, self.output, self.rng = cluster, source, output, random.Random(seed)
        self.start()

    def start(self) -> None:
        command = [sys.executable, "-m", "ecr", "run", str(self.source), "--output", str(self.output)]
        command += ["--address", self.cluster.address, "--workers", str(self.rng.choice([1, 2, 2]))]
        self.job = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True)

    def strike(self, fault: str) -> bool:
        """After a seeded pause. False if the job ended first."""
        time.sleep(self.rng.uniform(*PAUSE_SECONDS))
        while fault == "actor" and not self.actors() and self.job.poll() is None:
            time.sleep(0.1)
        if self.job.poll() is not None:
            return False
        if fault == "driver":
            os.killpg(self.job.pid, signal.SIGKILL)
            self.job.wait()
            self.start()
        elif fault == "node":
            self.cluster.remove_node(self.rng.choice(list(self.cluster.worker_nodes)), allow_graceful=False)
            add_node(self.cluster)
        else:
            with suppress(psutil.Error, IndexError):
                self.rng.choice(self.actors()).kill()
        return True

    def actors(self) -> list[psutil.Process]:
        """Only those under this process, which started the cluster."""
        found = []
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * ("MapWorker" in " ".join(process.cmdline()))
        return found

    def rows(self) -> Counter[bytes]:
        problems = self.job.communicate()[1]
        if self.job.returncode:
            sys.exit(f"The job failed:\n{problems.decode()}")
        tables = (pq.read_table(self.output / name) for name in SCHEMAS)
        return Counter(orjson.dumps(row) for table in tables for row in table.to_pylist())


def add_node(cluster: Any) -> None:
    cluster.add_node(num_cpus=1, num_gpus=1, node_ip_address="127.0.0.1")


def main(root: Path, kills: int = 30, articles: int = 800, seed: int = 0) -> None:
    texts = [document.text for document in read_corpus("casie", root, "train")[:articles]]
    lines = [orjson.dumps({"id": number, "text": text}) for number, text in enumerate(texts + texts[::10])]
    faults = random.Random(seed).sample(FAULTS * kills, len(FAULTS) * kills)[:kills]
    home = os.environ["HOME"]
    with tempfile.TemporaryDirectory() as folder, embedded_environment():
        from ray.cluster_utils import Cluster

        source, cluster = Path(folder, "archive.jsonl"), Cluster()
        source.write_bytes(b"\n".join([*lines, b"{broken"]))
        try:
            cluster.add_node(num_cpus=0, node_ip_address="127.0.0.1", include_dashboard=False)
            add_node(cluster)
            add_node(cluster)
            os.environ["HOME"] = home
            expected, wrong = Drill(cluster, source, Path(folder, "unbroken"), seed).rows(), 0
            while faults:
                drill, struck = (
                    Drill(cluster, source, Path(folder, str(len(faults))), seed + len(faults)),
                    Counter[str](),
                )
                while faults and drill.strike(faults[-1]):
                    struck[faults.pop()] += 1
                found = drill.rows()
                lost, extra = (expected - found).total(), (found - expected).total()
                print(f"Killed {dict(struck)}: of {expected.total():,} rows, {lost} lost and {extra} extra", flush=True)
                wrong += lost + extra
        finally:
            cluster.shutdown()
    sys.exit(bool(wrong))


if __name__ == "__main__":
    typer.run(main)
