"""`format_1/` holds an input, and the folder that release 0.1.0 made of its first four records."""

import json
import shutil
from pathlib import Path

import pytest
from running import REAL, finish, manifest_of, start, tables

from ecr.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run"))
    return Path("output")


def test_an_unfinished_folder_goes_on_with_its_own_weights(folder, local_ray):
    before, fingerprint = tables(folder), manifest_of(folder)["settings"]["model_fingerprint"]
    (folder / ".ecr-unfinished").mkdir()
    (folder / "manifest.json").rename(folder / ".ecr-unfinished" / "manifest.json")
    finish(start(REAL, "a.jsonl", "--output", folder, "--address", local_ray))
    after, manifest = tables(folder), manifest_of(folder)
    assert all(after[name][: len(rows)] == rows for name, rows in before.items())
    assert [(row["source_id"], row["duplicate_of"]) for row in after["articles"][3:]] == [
        ("bridge", None),
        ("reprint", before["articles"][0]["article_id"]),
    ]
    assert (manifest["format_version"], manifest["settings"]["model_fingerprint"]) == (3, fingerprint)
    assert manifest["counts"] == {"read": 6, "processed": 4, "duplicate": 1, "filtered": 0, "rejected": 1}


def test_a_finished_folder_keeps_its_rows(folder):
    before = tables(folder)
    for _ in range(2):
        assert main(["run", "a.jsonl", "--output", str(folder), "--limit", "4"]) == 0
    assert tables(folder) == before


def test_a_changed_input_is_still_refused(folder, capsys):
    Path("a.jsonl").write_text(Path("a.jsonl").read_text().replace("Dockers", "Workers"))
    assert main(["run", "a.jsonl", "--output", str(folder)]) == 2
    assert "input has changed" in capsys.readouterr().err
    assert json.loads((folder / "manifest.json").read_bytes())["format_version"] == 1
