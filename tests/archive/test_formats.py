import gzip
import json
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import records, texts

from ecr.archive.formats import parquet, rows
from ecr.archive.formats.compression import zstd
from ecr.archive.formats.strays import split_strays

TEXT = "A café burns."
CONTENTS = {
    "a.jsonl": f'{{"text": "{TEXT}"}}\n',
    "a.json": f'[{{"text": "{TEXT}"}}]',
    "a.csv": f"id,text\n1,{TEXT}\n",
    "a.txt": TEXT,
    "table.txt": f"id\ttext\r\n1\t{TEXT}\r\n",
    "lines.txt": f'{{"text": "{TEXT}"}}\n',
}
DAY, URL = "2018-03-06", "https://post.example/a"
LAYOUTS = {
    "news-please": {"title": "T", "maintext": TEXT, "text": None, "date_publish": DAY, "source_domain": "O"},
    "cc_news": {"title": "T", "text": TEXT, "date": f"{DAY} 09:30:00", "domain": "O"},
    "datatrove": {"text": TEXT, "metadata": {"title": "T", "date": f"{DAY}T02:00:00Z", "domain": "O"}},
    "Factiva": {"title": "T", "snippet": TEXT, "body": "", "publication_datetime": 1520328600000, "source_name": "O"},
    "LexisNexis": {"ID": 1, "Newspaper": "O", "Date": DAY, "Headline": "T", "Article": TEXT},
    "Media Cloud": {"id": "9f", "title": "T", "text": TEXT, "publish_date": DAY, "media_name": "O", "language": "en"},
    "NGEC": {"id": "1", "headline": "T", "event_text": TEXT, "pub_date": DAY, "publisher": "O"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_need_no_option(tmp_path, layout):
    pq.write_table(pa.Table.from_pylist([LAYOUTS[layout]]), tmp_path / "a.parquet")
    [record] = records(tmp_path / "a.json", json.dumps(LAYOUTS[layout], indent=2)).values()
    assert (record.document.text, record.date, record.title, record.outlet) == (TEXT, date(2018, 3, 6), "T", "O")
    assert records(tmp_path / "a.parquet") == {1: record}


def test_fields_can_be_named(tmp_path):
    content = f"text,title,Head,Web page,Paper,Tongue\nA.,no,T,{URL},O,de\n"
    names = {"title_field": "head", "url_field": "web_page", "outlet_field": "Paper", "language_field": "tongue"}
    [record] = records(tmp_path / "a.csv", content, **names).values()
    assert (record.title, record.url, record.outlet, record.language) == ("T", URL, "O", "de")


@pytest.mark.parametrize("name", CONTENTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".GZ", gzip.compress), (".zst", zstd.compress)])
def test_marks_and_compression(tmp_path, name, encoding, suffix, pack):
    content = pack(f"\ufeff{CONTENTS[name]}".encode(encoding))
    assert list(texts(tmp_path / (name + suffix), content).values()) == [TEXT]


def test_truncated_zstd_keeps_its_good_records(tmp_path):
    frame = zstd.compress(CONTENTS["a.jsonl"].encode())
    *good, reason = texts(tmp_path / "a.jsonl.zst", frame * 2 + frame[:-4]).values()
    assert good == [TEXT] * 2
    assert "damaged" in reason


@pytest.mark.parametrize("name", ["a.jsonl.zst", "a.csv.gz", "a.avro", "a.warc", "a.parquet"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    [reason] = records(tmp_path / name, "<html>Access denied</html>").values()
    assert isinstance(reason, str)


@pytest.mark.parametrize(("name", "opening"), [("a.jsonl.zst", b'{"text": "'), ("a.json.zst", b'[{"text": "')])
def test_a_bomb_is_not_read_to_its_end(tmp_path, monkeypatch, name, opening):
    monkeypatch.setattr(rows, "LONGEST_LINE", 1000)
    monkeypatch.setattr(rows, "MOST_SKIPPED", 100_000)
    [reason] = texts(tmp_path / name, zstd.compress(opening) + zstd.compress(b"a" * 10_000_000) * 1000).values()
    assert "larger than 100,000" in reason


def test_a_giant_parquet_row_rejects_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "LONGEST_LINE", 100)
    pq.write_table(pa.table({"text": ["a" * 200, "B."]}), tmp_path / "a.parquet")
    reason, text = texts(tmp_path / "a.parquet").values()
    assert "larger than 100" in reason
    assert text == "B."


@pytest.mark.parametrize("text", ["Mill burns\r\n\r\nFire.\r\n", "Article\nOne, two.", "{Update} Fire.", "Text, lies"])
def test_a_text_file_is_one_article_unchanged(tmp_path, text):
    assert texts(tmp_path / "a.txt", text) == {1: text}


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"caf\xe9", "--encoding"), (b"A\0.\0", "UTF-16"), (b"a" * 1_000_001, "limit is 1,000,000")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_text_files(tmp_path, content, reason):
    assert reason in texts(tmp_path / "a.txt", content)[1]


@pytest.mark.parametrize(
    ("read", "strays"),
    [
        ("a.jsonl story-1.txt notes-from-the-flood.txt", "README.txt LICENSE-MIT.txt download_notes.txt a.md"),
        ("001.txt license-revoked.txt b.txt.gz", "ReadMe.en.txt LICENSE.txt notes.txt"),
        ("a.warc.gz notes.csv", "warc.paths.gz a.gz"),
    ],
)
def test_strays(read, strays):
    read, strays = ([Path(name) for name in names.split()] for names in (read, strays))
    assert split_strays(strays + read) == (read, strays)
