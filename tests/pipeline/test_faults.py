"""Jobs that meet trouble. Most join one running Ray."""

import io
import json
import os
import re

import pyarrow.parquet as pq
import pytest
from running import STAND_IN, finish, manifest_of, numbered, start, tables, write_lines

from ecr.storage.paths import locate


@pytest.fixture
def run(local_ray, tmp_path):
    def run(rows, *options, status=0):
        source = write_lines(tmp_path / "a.jsonl", rows)
        return finish(start(STAND_IN, source, "-o", tmp_path / "out", "--address", local_ray, *options), status)

    return run


@pytest.mark.parametrize("pools", ["shared", pytest.param("separate", marks=pytest.mark.slow)])
def test_an_article_that_kills_its_worker_or_exhausts_memory_is_rejected_alone(run, tmp_path, pools):
    rows = numbered(300)
    rows[40]["text"], rows[200]["text"] = "Some POISON.", "Some GLUTTON."
    run(rows, "--pools", pools, "--workers", 2)
    found = tables(tmp_path / "out")
    assert [row["source_position"] for row in found["rejects"]] == [41, 201]
    assert all("exhausts memory or kills its worker" in row["reason"] for row in found["rejects"])
    assert [int(row["source_id"]) for row in found["mentions"]] == [n for n in range(300) if n not in (40, 200)]
    counts = manifest_of(tmp_path / "out")["counts"]
    assert counts == {"read": 300, "processed": 298, "duplicate": 0, "filtered": 0, "rejected": 2}


@pytest.mark.parametrize("fault", ["POISON", pytest.param("GLUTTON", marks=pytest.mark.slow)])
def test_a_small_job_leaves_an_article_that_fails_to_the_pools(tmp_path, fault):
    rows = numbered(5)
    rows[3]["text"] = f"Some {fault}."
    finish(start(STAND_IN, write_lines(tmp_path / "a.jsonl", rows), "-o", tmp_path / "out"))
    assert [row["source_id"] for row in tables(tmp_path / "out")["mentions"]] == ["0", "1", "2", "4"]
    assert manifest_of(tmp_path / "out")["counts"]["rejected"] == 1


@pytest.mark.parametrize("length", [pytest.param(1, marks=pytest.mark.slow), 1500])
def test_workers_that_fail_on_everything_stop_the_job_and_reject_nothing(run, tmp_path, length):
    assert "ecr: workers fail on one article after another" in run(numbered(9, "GLUTTON " * length), status=2)
    assert not list((tmp_path / "out").glob("rejects/*"))


@pytest.mark.slow
def test_pools_that_never_start_are_tried_three_times(run, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAULT", "the device is broken")
    printed = run(numbered(1), status=2)
    assert printed.count("Starting actors") == 3
    assert "the device is broken" in printed.splitlines()[-1]


def test_a_bug_stops_the_job_and_rejects_nothing(run, tmp_path):
    assert "a bug in the model" in run(numbered(3, "BUG"), status=1)
    assert not list((tmp_path / "out").glob("rejects/*"))


def test_a_job_without_progress_stops_and_says_why(run):
    last_line = run(numbered(1, "PAUSE 600"), "--patience", 0.1, status=2).splitlines()[-1]
    assert re.match(r"ecr: no progress for [\d.]+ minutes: [01] of 1 actors running", last_line)


def test_from_s3_to_s3_on_a_server_that_sometimes_fails(local_ray, s3):
    s3.put("news/a.jsonl", "".join(json.dumps(row) + "\n" for row in numbered(700)).encode())
    s3.put("news/warc.paths.gz")
    s3.fail_sometimes()
    job = [f"{s3.url}/news", "-o", f"{s3.url}/out", "--address", local_ray]
    assert "warc.paths.gz" in finish(start(STAND_IN, *job, env=os.environ | s3.environment))
    s3.fault, output = None, locate(f"{s3.url}/out")
    parts = [name for name in manifest_of(output)["files"] if name.startswith("mentions")]
    ids = [pq.read_table(io.BytesIO((output / name).read_bytes()))["source_id"].to_pylist() for name in parts]
    assert len(parts) > 3
    assert [number for part in ids for number in part] == list(map(str, range(700)))


def test_omitted_text_is_nowhere_in_the_folder(local_ray, tmp_path):
    (tmp_path / "in").mkdir()
    text = "Zebras trampled the quokka market on Monday."
    write_lines(tmp_path / "in" / "a.jsonl", [{"text": text, "title": text, "date": text}, {text: 1}])
    job = [tmp_path / "in", "-o", tmp_path / "out", "--address", local_ray, "--omit-text"]
    finish(start(["-m", "ecr", "run"], *job))
    found = tables(tmp_path / "out")
    [mention] = found["mentions"]
    assert text[mention["start"] : mention["end"]] == "trampled"
    assert text[: mention["arguments"][0]["end"]] == "Zebras"
    assert found["rejects"][0]["reason"] == "no field 'text'"
    notes = [pq.read_table(note).to_pylist() for note in (tmp_path / "out").glob(".ecr-notes/*")]
    everything = repr([found, notes, manifest_of(tmp_path / "out")])
    assert notes and not any(word in everything for word in ("Zebras", "trampled", "quokka"))
