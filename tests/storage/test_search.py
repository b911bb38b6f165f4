import os

import pytest

from ecr.archive.files import find_files
from ecr.errors import UserError
from ecr.storage.paths import version_of

NAMES = [
    *("a.csv", "b/x[1].csv", "b/c/d e+é.csv", "b-2/f.csv", "b/notes.md", "b/.hidden.csv", ".git/g.csv"),
    *("out/manifest.json", "out/rejects/part-000000.parquet"),
    *("half/.ecr-unfinished/manifest.json", "half/articles/part-000000.parquet"),
]


@pytest.mark.parametrize(
    ("pattern", "found", "passed_over"),
    [
        ("", ["a.csv", "b/c/d e+é.csv", "b/x[1].csv", "b-2/f.csv"], ["b/notes.md"]),
        ("**/*", ["a.csv", "b/c/d e+é.csv", "b/x[1].csv", "b-2/f.csv"], ["b/notes.md"]),
        ("b", ["b/c/d e+é.csv", "b/x[1].csv"], ["b/notes.md"]),
        ("b/**", ["b/c/d e+é.csv", "b/x[1].csv"], ["b/notes.md"]),
        ("b/x[1].csv", ["b/x[1].csv"], []),
        ("*.csv", ["a.csv"], []),
        ("b*/?.csv", ["b-2/f.csv"], []),
        ("**/c/*.csv", ["b/c/d e+é.csv"], []),
        ("b/.h*", ["b/.hidden.csv"], []),
        ("out/rejects/", ["out/rejects/part-000000.parquet"], []),
    ],
)
def test_s3_is_searched_like_a_local_folder(s3, tmp_path, pattern, found, passed_over):
    s3.put("news/b/")
    for name in NAMES:
        s3.put(f"news/{name}")
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for root in f"{tmp_path}/", f"{s3.url}/news/":
        names = [[str(file).removeprefix(root) for file in files] for files in find_files([root + pattern])]
        assert names == [found, passed_over]


def test_a_listing_takes_a_request_for_each_thousand(s3):
    for number in range(1001):
        s3.put(f"news/{number}/a.csv", b"text")
    files, _ = find_files([f"{s3.url}/news"])
    assert sum(file.stat().st_size for file in files if version_of(file)) == 4004
    assert len(s3.requests) == 3


@pytest.mark.parametrize("pattern", ["", "**/*.csv", "**"])
def test_loops_of_links_end(tmp_path, pattern):
    for name, other in ("a", "b"), ("b", "a"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.csv").touch()
        for link, target in ("across", f"../{other}"), ("again", f"../{other}"), ("up", "../.."):
            (tmp_path / name / link).symlink_to(target)
    assert [file.name for file in find_files([f"{tmp_path}/{pattern}"])[0]] == ["a.csv", "b.csv"]


def test_what_cannot_be_opened_is_passed_over_unless_it_is_named(tmp_path, monkeypatch):
    bad = [tmp_path / name for name in ("broken.csv", "closed", "closed.csv", "pipe.csv", "self.csv")]
    bad[0].symlink_to("nowhere")
    bad[1].mkdir()
    bad[2].touch()
    os.mkfifo(bad[3])
    bad[4].symlink_to("self.csv")
    (tmp_path / "a.csv").touch()
    monkeypatch.setattr(os, "access", lambda path, mode: path not in bad[1:3])  # Modes do not stop root.
    assert find_files([str(tmp_path)]) == ([tmp_path / "a.csv"], bad)
    for path in bad:
        with pytest.raises(UserError, match="cannot be read"):
            find_files([str(path)])
