import errno
import gzip
import io
import pickle
import subprocess
import sys
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ecr.archive.fields import Fields
from ecr.archive.files import find_files
from ecr.archive.formats.catalogue import read_rows
from ecr.archive.options import ReadOptions
from ecr.archive.stream import Archive, Place
from ecr.errors import UserError
from ecr.storage.paths import locate, version_of
from ecr.storage.s3 import S3Path

TEXTS = [f"Story {number**9}" for number in range(100)]
LINES = "".join(f'{{"text": "{text}"}}\n' for text in TEXTS).encode()
pq.write_table(pa.table({"text": TEXTS}), PARQUET := io.BytesIO())
FILES = {
    "a.jsonl": LINES,
    "a.jsonl.gz": gzip.compress(LINES),
    "a.csv": "\n".join(["text", *TEXTS]).encode(),
    "a.parquet": PARQUET.getvalue(),
}


def read_texts(path):
    return [row["text"] for (_, row), _ in read_rows(path, "utf-8", Fields(ReadOptions()))]


@pytest.mark.parametrize("name", FILES)
def test_reading_through_passing_faults(s3, monkeypatch, name):
    monkeypatch.setattr("ecr.storage.s3._BLOCK_BYTES", 200)
    s3.put(f"news/{name}", FILES[name])
    s3.fail_sometimes()
    for _ in range(3):
        [path], _ = find_files([f"{s3.url}/news"])
        assert read_texts(pickle.loads(pickle.dumps(path))) == TEXTS


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("fault", "number"), [(503, errno.EIO), ("cut", errno.EIO), (403, errno.EACCES)])
def test_a_lasting_fault_is_not_damage(s3, monkeypatch, name, fault, number):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    path = s3.put(name, FILES[name])
    s3.fault = lambda method, _: method == "GET" and fault
    with pytest.raises(OSError) as caught:
        read_texts(path)
    assert (caught.value.errno, caught.value.filename) == (number, str(path))
    assert len(s3.requests) <= 6


def test_an_object_that_changes_after_it_was_listed_is_not_read(s3):
    path = s3.put("a.jsonl", LINES)
    [listed], _ = find_files([s3.url])
    assert (listed, version_of(listed)) == (path, version_of(path))
    s3.put("a.jsonl", LINES.lower())
    assert version_of(listed) != version_of(path)
    with pytest.raises(OSError, match="changed while"):
        read_texts(listed)


def test_a_missing_bucket_or_key_is_named(s3):
    with pytest.raises(OSError, match="no such bucket"):
        find_files([f"{s3.url}-not/a.csv"])
    with pytest.raises(UserError, match="no such file or folder"):
        find_files([f"{s3.url}/a.csv"])


def test_missing_credentials_are_named(s3, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(PermissionError, match="no AWS credentials"):
        find_files([f"{s3.url}/a.csv"])


@pytest.mark.parametrize("name", ["gs://bucket/a.csv", "s3://", "s3:///a.csv"])
def test_other_urls_are_refused(name):
    with pytest.raises(UserError, match="s3://BUCKET/KEY"):
        locate(name)


def test_a_local_version_follows_the_file(tmp_path):
    (path := tmp_path / "a").write_text("one")
    before = version_of(path)
    path.write_text("three")
    assert version_of(path) != before


def test_local_runs_import_no_s3_library():
    code = "import sys, ecr.storage.claim, ecr.archive.files; sys.exit('botocore' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_small_objects_are_fetched_together_and_read_in_order(s3, monkeypatch):
    for number in range(12):
        s3.put(f"news/{number:02}.txt", f"Story {number}".encode())
    archive, get, together = Archive(find_files([f"{s3.url}/news"])[0], ReadOptions()), S3Path.get, threading.Barrier(4)
    monkeypatch.setattr(S3Path, "get", lambda *a, **k: (together.wait(timeout=10), get(*a, **k))[1])
    texts = [row.parse(archive.fields).document.text for row in archive.rows(Place())]
    assert texts == [f"Story {number}" for number in range(12)]
