"""Runs jobs as a user does, and reads what they wrote."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq

from ecr.archive.tables import SCHEMAS

REAL, STAND_IN = ["-m", "ecr", "run"], [str(Path(__file__).with_name("stand_in.py"))]


def start(program, *arguments, **options):
    command = [sys.executable, *program, *map(str, arguments)]
    return subprocess.Popen(
        command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True, **options
    )


def finish(process, status=0):
    printed = process.communicate(timeout=300)[0]
    assert process.returncode == status, printed
    return printed


def wait_until(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.05)


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def numbered(count, extra=""):
    return [{"id": str(number), "text": f"Fire number {number} broke out. {extra}"} for number in range(count)]


def tables(folder):
    return {name: pq.read_table(folder / name).to_pylist() for name in SCHEMAS if (folder / name).exists()}


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())
