import errno
import itertools
import json
import os
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ecr.archive.layout import MANIFEST, STAGED_MANIFEST, STAGING, part_name
from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.tables import SCHEMAS
from ecr.errors import UserError
from ecr.storage import lease, writers
from ecr.storage.claim import claim
from ecr.storage.paths import locate, names_in
from ecr.storage.s3 import S3Path

FILES = [part_name(table, number) for number in (0, 1) for table in SCHEMAS if not (number and table == "rejects")]


class Killed(Exception):
    pass


@pytest.fixture(params=["local", "s3"])
def path(request, tmp_path):
    return tmp_path if request.param == "local" else locate(request.getfixturevalue("s3").url) / "out"


def results(number):
    tables = {name: pa.Table.from_pylist([{"source_position": number}], schema) for name, schema in SCHEMAS.items()}
    tables["rejects"] = tables["rejects"].slice(1)
    return Results(number, tables, Counter(read=1))


def opened(path, **settings):
    return OutputFolder(path, Manifest(model="fast", settings=settings, inputs=["a.csv"]))


def run(path, **settings):
    folder = opened(path, **settings)
    folder.begin()
    for number in range(folder.manifest.counts["read"], 2):
        folder.publish([results(number)])
    folder.finish()


def check_finished(path):
    manifest = json.loads((path / MANIFEST).read_bytes())
    assert list(manifest) == list(Manifest.model_fields)
    assert (manifest["files"], manifest["inputs"]) == (FILES, ["a.csv"])
    assert names_in(path) == {MANIFEST, *SCHEMAS}
    assert {f"{table}/{name}" for table in SCHEMAS for name in names_in(path / table)} == set(FILES)
    tables = opened(path).read_columns("articles", ["source_position"])
    assert [table.to_pydict() for table in tables] == [{"source_position": [0]}, {"source_position": [1]}]


def test_a_kill_at_any_write_loses_and_repeats_nothing(path, monkeypatch):
    def mortal(function):
        def call(*arguments, **options):
            if next(left, None) is None:
                raise Killed
            return function(*arguments, **options)

        return call

    for writes in itertools.count():
        left, folder = iter(range(writes)), path / str(writes)
        try:
            with monkeypatch.context() as patch:
                for owner, name in (writers, "_sync"), (Path, "unlink"), (S3Path, "swap"), (S3Path, "unlink"):
                    patch.setattr(owner, name, mortal(getattr(owner, name)))
                run(folder)
            break
        except Killed:
            if MANIFEST in names_in(folder):
                check = json.loads((folder / MANIFEST).read_bytes())
                assert check["counts"]["read"] == 2
        run(folder)
        check_finished(folder)
    assert writes > 10


def test_results_that_come_as_files_make_their_own_parts(path):
    folder = opened(path)
    folder.begin()
    folder.publish([results(0).as_files(), results(1), results(2), results(3).as_files(), results(4).as_files()])
    folder.finish()
    tables = opened(path).read_columns("articles", ["source_position"])
    assert [table["source_position"].to_pylist() for table in tables] == [[0], [1, 2], [3], [4]]
    assert names_in(path / "rejects") == {"part-000000.parquet"}


def test_parts_that_a_killed_job_did_not_record_are_all_removed(path, monkeypatch):
    folder = opened(path)
    folder.begin()
    folder.publish([results(0)])
    monkeypatch.setattr(folder, "_save_progress", lambda: None)
    folder.publish([results(number).as_files() for number in (1, 2, 3)])
    opened(path).begin()
    assert names_in(path / "articles") == {"part-000000.parquet"}


def test_a_gap_in_the_results_stops_the_job(tmp_path):
    folder = opened(tmp_path)
    folder.begin()
    with pytest.raises(RuntimeError, match="from record 1, not 2"):
        folder.publish([results(0), results(2)])


def test_a_lost_file_is_named(path):
    folder = opened(path)
    folder.begin()
    folder.publish([results(0)])
    (path / FILES[1]).unlink(missing_ok=True)
    with pytest.raises(UserError, match=f"has lost {FILES[1]}"):
        opened(path)


def test_what_is_rewritten_for_each_part_stays_small(tmp_path):
    folder = opened(tmp_path)
    folder.manifest.inputs = [f"{number}.csv" for number in range(10_000)]
    folder.manifest.parts = 100_000
    folder.begin()
    folder.publish([results(0)])
    assert (tmp_path / STAGED_MANIFEST).stat().st_size < 100_000


def test_an_unfinished_folder_whose_manifest_lists_its_files_resumes(tmp_path):
    for table, rows in results(0).tables.items():
        (tmp_path / table).mkdir()
        pq.write_table(rows, tmp_path / part_name(table, 0))
    saved = Manifest(model="fast", settings={}, inputs=["a.csv"], parts=1, files=FILES[: len(SCHEMAS)])
    saved.counts["read"] = 1
    (tmp_path / STAGING).mkdir()
    (tmp_path / STAGED_MANIFEST).write_text(saved.model_dump_json())
    run(tmp_path)
    check_finished(tmp_path)


def test_settings_that_are_newer_than_the_folder(tmp_path):
    run(tmp_path)
    for keep in (False, True):
        assert opened(tmp_path, keep_duplicates=keep, omit_text=False, language=None).manifest.parts == 2
    with pytest.raises(UserError, match="begun with omit_text"):
        opened(tmp_path, omit_text=True)


def test_a_saved_choice_to_keep_copies_is_binding(tmp_path):
    run(tmp_path, keep_duplicates=True)
    with pytest.raises(UserError, match="keep_duplicates True, not False"):
        opened(tmp_path, keep_duplicates=False)


def test_notes_leave_the_state_of_the_folder_alone(path):
    assert opened(path).read_note("survey") is None
    opened(path).write_note("survey", b"early")
    run(path)
    assert opened(path).read_note("survey") == b"early"
    opened(path).write_note("survey", b"late")
    assert opened(path).read_note("survey") == b"late"
    assert names_in(path) == {MANIFEST, ".ecr-notes", *SCHEMAS}


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, "full"),
        OSError(errno.EDQUOT, "full"),
        OSError(f"Error writing bytes to file. Detail: [errno 28] {os.strerror(errno.ENOSPC)}"),
    ],
)
def test_a_full_disk_stops_the_job_and_it_resumes(tmp_path, monkeypatch, error):
    def write_half(file, data):
        file.write_text("half")
        raise error

    folder = opened(tmp_path)
    folder.begin()
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"the disk .*make room"):
        patch.setattr(Path, "write_bytes", write_half)
        folder.publish([results(0)])
    assert names_in(tmp_path / STAGING) == {"inputs.json", "manifest.json"}
    run(tmp_path)
    check_finished(tmp_path)


def test_a_run_on_s3_that_sometimes_fails(s3, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 60)
    s3.fail_sometimes()
    with claim(path := locate(s3.url) / "out"):
        run(path)
    check_finished(path)


def test_a_run_resumes_after_an_outage(s3):
    path = locate(s3.url)
    s3.fault = lambda method, name: method == "PUT" and part_name("mentions", 1) in name and 503
    with pytest.raises(OSError, match="SlowDown"), claim(path):
        run(path)
    s3.fault = None
    with claim(path):
        run(path)
    check_finished(path)


@pytest.mark.parametrize("paused_at", range(3))
def test_a_job_that_wakes_in_mid_write_cannot_harm_its_successor(s3, monkeypatch, paused_at):
    path, swap, writes = locate(s3.url) / "out", S3Path.swap, itertools.count()
    monkeypatch.setattr(lease, "RENEW_SECONDS", 60)

    def late_swap(target, etag, data):
        if target.name != lease.LEASE and next(writes) == paused_at:
            (path / lease.LEASE).unlink(missing_ok=True)  # As if the successor had waited it out.
            with claim(path):
                run(path)
        return swap(target, etag, data)

    with claim(path):
        folder = opened(path)
        folder.begin()
        folder.publish([results(0)])
        monkeypatch.setattr(S3Path, "swap", late_swap)
        other = results(1)
        other.tables["articles"] = results(7).tables["articles"]
        with pytest.raises(UserError, match="taken over"):
            folder.publish([other])
    check_finished(path)
