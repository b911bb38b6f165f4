"""Which folders can be viewed, and where the page may be written."""

import errno
import json
import os

import pytest
from folders import index_of, linked_town, town

from ecr import UserError
from ecr.archive.output import Manifest, OutputFolder
from ecr.report.page import write_report
from ecr.storage.claim import claim
from ecr.storage.paths import locate


def reopened(folder):
    return OutputFolder(folder, Manifest(model="fast", settings={}))


def test_a_report_is_replaced_and_does_not_upset_a_later_run(tmp_path):
    folder = town(tmp_path / "it's [a] *run*")
    before = set(os.listdir(folder))
    assert write_report(folder) == write_report(folder) == folder / "report.html"
    assert set(os.listdir(folder)) == before | {"report.html"}
    with claim(folder):
        output = reopened(folder)
        output.begin()
        output.finish()
    assert output.manifest.counts["read"] == 7 and index_of(folder / "report.html")


@pytest.mark.parametrize("name", ["mine.html", "empty", "manifest.json", "articles", "dangling", "pipe"])
def test_nothing_but_a_report_is_overwritten(tmp_path, name):
    town(tmp_path)
    (tmp_path / "mine.html").write_text("<!doctype html>\nMine")
    (tmp_path / "empty").touch()
    (tmp_path / "dangling").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe")
    before = (tmp_path / name).lstat()
    with pytest.raises(UserError, match="is not a report"):
        write_report(tmp_path, tmp_path / name)
    assert (tmp_path / name).lstat().st_ino == before.st_ino


def test_a_failed_write_leaves_the_earlier_report_and_no_draft(tmp_path, monkeypatch):
    folder, target = town(tmp_path / "run"), tmp_path / "page.html"
    earlier = write_report(folder, target).read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "draft").write_text("Mine")
    linked_town(tmp_path / "other")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="the disk is full"):
        write_report(tmp_path / "other", target)
    assert target.read_bytes() == earlier and set(os.listdir(tmp_path)) == {"run", "other", "page.html", "draft"}


def test_what_cannot_be_viewed_is_named(tmp_path):
    def refused(folder, words, output=None):
        with pytest.raises(UserError, match=words):
            write_report(folder, output)

    refused(tmp_path / "absent", "not an output folder")
    (tmp_path / "notes.txt").write_text("Mine")
    refused(tmp_path, "not an output folder")
    refused(tmp_path / "notes.txt", "not an output folder")
    (tmp_path / "manifest.json").write_text('{"name": "an app"}')
    refused(tmp_path, "not an output folder")
    (tmp_path / "articles").mkdir()
    (tmp_path / "manifest.json").write_text(json.dumps({"ecr_version": "9", "format_version": 99}))
    refused(tmp_path, "upgrade ecr")

    folder = town(tmp_path / "run")
    refused(folder, "there is no folder", tmp_path / "absent" / "page.html")
    part = folder / "mentions/part-000001.parquet"
    part.write_bytes(part.read_bytes()[:-20])
    refused(folder, "part-000001.parquet is damaged")
    part.unlink()
    refused(folder, "part-000001.parquet is in the manifest, but is missing")

    reopened(resumed := town(tmp_path / "resumed")).begin()
    refused(resumed, "unfinished")
    assert not list(tmp_path.rglob("*.html"))


def test_a_folder_on_s3(s3, tmp_path):
    folder = linked_town(locate(f"{s3.url}/run"))
    assert write_report(folder) == write_report(folder) == folder / "report.html"
    assert index_of(folder / "report.html") == index_of(write_report(linked_town(tmp_path)))
    s3.put("run/report.html", b"Mine")
    with pytest.raises(UserError, match="is not a report"):
        write_report(folder)
