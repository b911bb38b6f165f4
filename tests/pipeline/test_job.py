"""The command line, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from ipaddress import ip_address

import psutil
import pyarrow.parquet as pq
import pytest
from running import REAL, finish, start, tables, wait_until

from ecr.archive.layout import saved_manifest
from ecr.archive.tables import SCHEMAS
from ecr.cli import main
from ecr.storage.claim import claim

COPIES = 30
ALL = "--keep-duplicates"


def addresses_in_use(process):
    found = set()
    for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
        try:
            found |= {end.ip for link in member.net_connections() for end in (link.laddr, link.raddr) if end}
        except psutil.Error:
            continue
    return {getattr(ip_address(ip), "ipv4_mapped", None) or ip_address(ip) for ip in found}


@pytest.fixture(scope="module")
def archive(tmp_path_factory, records):
    folder = tmp_path_factory.mktemp("archive")
    odd = [
        {"id": "given", "text": "A fire broke out.", "mentions": [{"start": 2, "end": 6}]},
        {"id": "none", "text": "A fire broke out.", "mentions": []},
        {"id": "german", "text": "Es brennt.", "language": "de"},
        {"id": "dated", "text": "A storm hit.", "date": "03/04/2018"},
    ]
    (folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in odd + records * COPIES) + "{broken\n")
    (folder / "notes.txt").write_text("Not an input.")
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory, archive):
    folder = tmp_path_factory.mktemp("runs") / "out"
    return folder, finish(start(REAL, archive, ALL, "--output", folder, "--workers", 2))


def test_tables_and_manifest(finished, archive, records):
    folder, printed = finished
    rows, manifest = tables(folder), json.loads((folder / "manifest.json").read_text())
    processed = len(records) * COPIES + 3
    assert manifest["counts"] == {
        "read": processed + 2,
        "processed": processed,
        "duplicate": 0,
        "filtered": 1,
        "rejected": 1,
    }
    assert len({row["article_id"] for row in rows["articles"]}) == processed + 1
    assert (
        len({row["mention_id"] for row in rows["mentions"]}) == manifest["totals"]["mentions"] == len(rows["mentions"])
    )
    [reject] = rows["rejects"]
    assert (reject["source_file"], reject["source_position"]) == (str(archive / "a.jsonl"), processed + 2)
    assert {str(file.relative_to(folder)) for file in folder.rglob("*.[pj]*")} == {*manifest["files"], "manifest.json"}
    assert all(pq.read_schema(folder / file) == SCHEMAS[file.split("/")[0]] for file in manifest["files"])
    for expected in (
        "1 filtered, 1 rejected",
        "not valid JSON",
        "'03/04/2018'",
        "--date-order",
        "notes.txt",
        "words/s",
    ):
        assert expected in printed
    assert "Traceback" not in printed


def test_the_job_equals_the_python_api(finished, model, records):
    rows = tables(finished[0])
    assert [row["trigger"] for row in rows["mentions"] if row["source_id"] in ("given", "none", "german")] == ["fire"]
    for article in rows["articles"][-len(records) :]:
        found = [row for row in rows["mentions"] if row["article_id"] == article["article_id"]]
        assert [(r["start"], r["end"], r["score"], r["core_sentence"], r["chain_id"]) for r in found] == [
            (m.start, m.end, m.score, m.core_sentence, f"{article['article_id']}-c{m.chain}")
            for m in model.resolve([article["text"]])[0].mentions
        ]


def test_a_killed_run_resumes_to_the_same_rows_on_loopback(finished, archive, tmp_path):
    process, used = start(REAL, archive, ALL, "--output", tmp_path, "--workers", 1), set()

    def is_under_way():
        used.update(addresses_in_use(process))
        return (saved_manifest(tmp_path) or {}).get("parts")

    wait_until(is_under_way, process)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert used and all(address.is_loopback for address in used)
    assert not (tmp_path / "manifest.json").exists()

    assert "already holds" in finish(
        start(REAL, archive, ALL, "--output", tmp_path, "--workers", 2, "--pools", "separate")
    )
    assert tables(tmp_path) == tables(finished[0])


def test_a_small_job_starts_no_ray_and_gives_the_same_rows(finished, archive, tmp_path):
    printed = finish(start(REAL, archive, ALL, "--output", tmp_path, "--limit", 30))
    assert "Starting actors" not in printed and "Starting actors" in finished[1]
    whole = tables(finished[0])
    for name, rows in tables(tmp_path).items():
        assert rows == whole[name][: len(rows)] and (rows or name == "rejects")


def test_a_finished_run_is_left_as_it_is(finished, archive):
    folder = finished[0]
    before = {file: file.read_bytes() for file in folder.rglob("*.*") if file.is_file()}
    assert main(["run", str(archive), ALL, "--output", str(folder)]) == 0
    assert {file: file.read_bytes() for file in folder.rglob("*.*") if file.is_file()} == before


def test_a_dry_run_shows_fields_counts_and_plan(archive, records, tmp_path):
    printed = finish(start(REAL, archive, "--output", tmp_path / "out", "--dry-run"))
    counts = f"{len(records) + 3} processed, {len(records) * (COPIES - 1)} duplicate, 1 filtered, 1 rejected"
    for expected in ("text from 'text', id from 'id'", counts, "notes.txt", "--date-order", "without Ray"):
        assert expected in printed
    printed = finish(start(REAL, archive, "--output", tmp_path / "out", "--dry-run", "--workers", 1))
    assert "extract+encode+score: 1 x" in printed
    assert not (tmp_path / "out").exists()


def test_an_empty_input_gives_empty_tables(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n")
    assert main(["run", str(tmp_path / "a.csv"), "--output", str(tmp_path / "out")]) == 0
    assert tables(tmp_path / "out") == {name: [] for name in SCHEMAS}


def refusal(capsys, *arguments):
    assert main(list(map(str, arguments))) == 2
    line = capsys.readouterr().err.splitlines()[-1]
    assert line.startswith("ecr: ")
    return line


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["missing.csv"], "no such file or folder: missing.csv"),
        (["s3://bucket/a.csv"], "no AWS credentials"),
        (["--workers", "0"], "--workers"),
        (["--wrokers", "2"], "--wrokers"),
        (["--model", "quick"], "no model quick"),
        (["--encoding", "klingon"], "unknown encoding"),
        (["--text-field", "story"], "no field 'story'; found 'id', 'text'"),
        (["--date-field", "when"], "no field 'when'"),
        (["--address", "nowhere"], "no Ray cluster at nowhere"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(capsys, archive, tmp_path, options, message):
    assert message in refusal(capsys, "run", archive, "--output", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["thesis.docx", "manifest.json"])
def test_a_folder_that_is_not_ours_is_left_alone(capsys, archive, tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert "not from `ecr run`" in refusal(capsys, "run", archive, "--output", tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "{}")]


def test_a_second_job_is_refused(capsys, archive, tmp_path):
    with claim(tmp_path):
        assert "another job" in refusal(capsys, "run", archive, "--output", tmp_path)


def test_changes_are_refused(capsys, finished, archive):
    run = ["run", archive, ALL, "--output", finished[0]]
    assert "begun with date_order" in refusal(capsys, *run, "--date-order", "dmy")
    original = (archive / "a.jsonl").read_text()
    try:
        (archive / "a.jsonl").write_text(original.replace("storm", "flood"))
        assert "input has changed" in refusal(capsys, *run)
    finally:
        (archive / "a.jsonl").write_text(original)
    assert (finished[0] / "manifest.json").exists()


def test_help_imports_nothing_heavy():
    code = "import sys, ecr.cli; ecr.cli.main(['--help']); sys.exit(bool({'torch', 'ray', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
