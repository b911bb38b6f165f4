import csv
import gzip
import io
import json
import sys
from contextlib import closing
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecr.archive.files import find_files
from ecr.archive.formats import rows as line_reader
from ecr.archive.options import ReadOptions
from ecr.archive.records import Record
from ecr.archive.stream import Archive
from ecr.errors import UserError
from ecr.pipeline.shards import cut_shards, start_shard
from ecr.pipeline.work import wrap
from ecr.survey.roster import Roster
from ecr.survey.scratch import scratch_for
from ecr.survey.segments import Segments

ROWS = [["1", "2018-03-04", 'Fire, "big" one;\r\nat a café\tnow.'], ["007", "2018-03-25", "A strike."]]
CLEAN = [("1", date(2018, 3, 4), ROWS[0][2]), ("007", date(2018, 3, 25), ROWS[1][2])]


def table(rows=ROWS, header=("id", "date", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def entries(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    archive = Archive([path], ReadOptions(**options))
    with scratch_for() as scratch, closing(Roster(archive, scratch)) as roster:
        roster.draw_up(Segments(archive, False, None).read(None))
        stop = roster.tally(0, sys.maxsize)["read"]
        shards = cut_shards(archive, roster, 0, stop, lambda _: 10_000) if stop else ()
        return [entry for shard in shards for entry in start_shard(archive.fields, wrap(shard)).context]


def read(*arguments, **options):
    """A record as its id, date and text, and a reject as its position and reason."""
    return [
        (e.record.source_id, e.record.date, e.record.document.text)
        if isinstance(e.record, Record)
        else (e.position, str(e.record))
        for e in entries(*arguments, **options)
    ]


JSON_LINES = lines(*(dict(zip(["id", "date", "text"], row, strict=True)) for row in ROWS))
AS_SAVED = {
    "plain.csv": table(),
    "semicolons.csv": "sep=;\n" + table(delimiter=";"),
    "tabs.TSV": table(delimiter="\t"),
    "pipes.csv": table(delimiter="|", quoting=csv.QUOTE_ALL),
    "spaced.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "mark.csv": "\ufeff" + table(),
    "case.csv": table(header=(" ID", "Date ", "TEXT")),
    "title.csv": "Text\nExported on Monday, by hand,,\n\n" + table(),
    "gaps.csv": table([[], ROWS[0], ["", "", ""], ROWS[1], []]),
    "padded.csv": table([[*row, "", ""] for row in ROWS], header=("id", "date", "text", "", "")),
    "joined.csv": table(ROWS[:1]) + "\ufeff" + table(ROWS[1:]),
    "days.csv": table([["1", "04/03/2018", ROWS[0][2]], ["007", "25/03/2018", ROWS[1][2]]]),
    "zipped.csv.gz": gzip.compress(table().encode()),
    "plain.jsonl": JSON_LINES,
    "windows.jsonl": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n").rstrip(),
    "zipped.jsonl.gz": gzip.compress(JSON_LINES.encode()),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_files_as_people_save_them(tmp_path, name):
    assert read(tmp_path / name, AS_SAVED[name]) == CLEAN


@given(st.lists(st.text('ab ,;"\t\r\n|é', max_size=12).filter(str.strip), max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives_csv(tmp_path_factory, texts, separator):
    content = table([["", "", text] for text in texts], delimiter=separator)
    assert read(tmp_path_factory.getbasetemp() / "any.csv", content) == [(None, None, text) for text in texts]


def test_parquet(tmp_path):
    columns = {"ID": ["1", "007"], "date": [datetime(2018, 3, 4, 9), datetime(2018, 3, 25)], "html": [b"\xff", None]}
    pq.write_table(pa.table(columns | {"text": [row[2] for row in ROWS]}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == CLEAN


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"maintext": "A.", "text": None, "date_publish": "None"}, (None, None, "A.")),
        ({"id": 5.0, "text": "A.", "metadata": {"date": "2018-03-06T02:00:00Z"}}, ("5", date(2018, 3, 6), "A.")),
        ({"text": "A.", "metadata": '{"date": "2018-03-06"}'}, (None, date(2018, 3, 6), "A.")),
        ({"text": "A.", "metadata.date": "2018-03-06", "id": float("nan")}, (None, date(2018, 3, 6), "A.")),
        (
            {"an": "X", "snippet": "A.", "body": "B.", "publication_datetime": 1520242200000},
            ("X", date(2018, 3, 5), "A.\n\nB."),
        ),
        (
            {"_id": 1, "id": 7, "metadata.date": "2001-01-01", "date": "2018-03-06", "text": "A."},
            ("7", date(2018, 3, 6), "A."),
        ),
        (
            {"text": "A.", "date": "unknown", "published": True, "published_at": 20180306},
            (None, date(2018, 3, 6), "A."),
        ),
        ({"text": "A.", "mentions": "NA", "title": "Cut \ud83d"}, (None, None, "A.")),
        ({"snippet": "A.", "body": ""}, (None, None, "A.")),
        ({"ID": 0, "Date": "2018-03-06", "Article": " A. "}, ("0", date(2018, 3, 6), " A. ")),
        ({"event_text": "A.", "pub_date": "2018-03-07"}, (None, date(2018, 3, 7), "A.")),
        ({"text": "A.", "date": "03/04/2018"}, (None, None, "A.")),
    ],
)
def test_layouts(tmp_path, row, expected):
    assert read(tmp_path / "a.jsonl", lines(row)) == [expected]


def test_options(tmp_path):
    content = "key;when;story;text\n9;03/04/2018;Café;no\n".encode("cp1252")
    names = {"text_field": "story", "id_field": "key", "date_field": "when"}
    assert read(tmp_path / "a.csv", content, date_order="mdy", encoding="cp1252", **names) == [
        ("9", date(2018, 3, 4), "Café")
    ]


@pytest.mark.parametrize(
    ("language", "wanted"),
    [
        ("en", True),
        ("EN-gb", True),
        ("en_US", True),
        ("English", True),
        ("und", True),
        ("__label__en", True),
        ("__label__de", False),
        (None, True),
        ("de", False),
        ("French", False),
    ],
)
def test_language(tmp_path, language, wanted):
    assert entries(tmp_path / "a.jsonl", lines({"text": "A.", "language": language}))[0].record.is_wanted == wanted


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"title": "A."}', "no field 'text'; found 'title'"),
        (b'{"text": " "}', "empty"),
        (b'{"text": 5}', "not a string"),
        (b'{"text": "caf\xe9"}', "not valid Unicode"),
        (b'{"text": "A.", "title": "caf\xe9"}', "title is not valid Unicode"),
        (b'{"text": "%s"}' % (b"a" * 1_000_001), "limit is 1,000,000"),
        (b'{"text": "A.", "mentions": 3}', "must be a list"),
        (b'{"text": "A.", "mentions": [{"start": 1}]}', "mentions.0.end"),
        (b'{"text": "A.", "mentions": [{"start": false, "end": true}]}', "mentions.0.start"),
        (b'{"text": "A.", "mentions": [{"start": -1, "end": 1}]}', "not a span"),
        (
            b'{"text": "A.", "mentions": [{"start": 0, "end": 1, "arguments": [{"role": "x", "start": 0, "end": 1}]}]}',
            "role",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_rejects_only_itself(tmp_path, line, reason):
    before, (position, message), after = read(tmp_path / "a.jsonl", b'{"text": "A."}\n\n%s\n{"text": "B."}' % line)
    assert (before[2], position, after[2]) == ("A.", 3, "B.")
    assert reason in message


def test_an_overlong_line_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(line_reader, "LONGEST_LINE", 20)
    found = read(tmp_path / "a.jsonl", lines({"text": "a" * 100}, {"text": "B."}))
    assert found == [(1, "the line is longer than 20 characters"), (None, None, "B.")]


def test_a_stray_quote_swallows_no_rows(tmp_path):
    found = read(tmp_path / "a.csv", 'id,text\n1,"open\n2,B.\n3,C,D\n4,"E,\nF"\n')
    assert [row[0] for row in found] == [2, "2", 4, "4"]


def test_the_lines_of_a_broken_row_are_not_articles(tmp_path):
    found = read(tmp_path / "a.csv", 'id,text\n1,"Fire.\nHe said "no".\n\nOn Monday, it rained."\n2,B.\n')
    assert [row[0] for row in found] == [2, 3, 5, "2"]


def test_quotes_escaped_by_backslashes(tmp_path):
    found = read(tmp_path / "a.csv", 'id,text\n1,"Fire.\nHe said \\"no\\".\nLater, he left."\n2,"C:\\a"\n')
    assert [row[2] for row in found] == ['Fire.\nHe said "no".\nLater, he left.', "C:\\a"]


def test_a_quote_in_unquoted_tabs_swallows_no_rows(tmp_path):
    found = read(tmp_path / "a.tsv", 'id\ttext\n1\t"We will fight\n2\tFire.\n3\tto the end"\n')
    assert [row[2] for row in found] == ['"We will fight', "Fire.", 'to the end"']


def test_a_line_of_text_is_not_taken_for_the_header(tmp_path):
    text = "A.\nHeadline | Date | Article\nB."
    assert read(tmp_path / "a.csv", f'id,text\n1,"{text}"\n') == [("1", None, text)]


def test_a_row_is_not_taken_for_the_header(tmp_path):
    [(_, reason)] = read(tmp_path / "a.csv", "id,kind,story\n1,article,A.\n2,article,B.\n")
    assert "found 'id', 'kind', 'story'" in reason


def test_unquoted_tabs_and_a_lone_column(tmp_path):
    assert read(tmp_path / "a.tsv", 'id\ttext\n1\t"Go," he said.\n') == [("1", None, '"Go," he said.')]
    assert read(tmp_path / "a.csv", "text\nOne, two; three.\n") == [(None, None, "One, two; three.")]


def test_a_truncated_file_keeps_its_good_records(tmp_path):
    content = gzip.compress(lines(*({"text": f"Fire {n}."} for n in range(5000))).encode())
    *good, (position, reason) = read(tmp_path / "a.jsonl.gz", content[: len(content) // 2])
    assert [row[2] for row in good] == [f"Fire {n}." for n in range(position - 1)]
    assert position > 1000
    assert "damaged" in reason


def test_ids_are_unique_and_come_from_content(tmp_path):
    rows = [{"id": 1, "text": "A."}, {"id": 1, "text": "B."}, {"text": "A."}, {"id": 1, "text": "A."}]
    ids = [entry.record.document.id for entry in entries(tmp_path / "a.jsonl", lines(*rows))]
    assert len(set(ids)) == 4
    assert {entry.record.document.id for entry in entries(tmp_path / "b.jsonl", lines(*reversed(rows)))} == set(ids)


def test_finding_files(tmp_path):
    for name in (
        "b/x[1].csv",
        "a.jsonl",
        "notes.md",
        ".hidden.csv",
        "out/manifest.json",
        "out/rejects/part-000000.parquet",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    inputs = [str(tmp_path / name) for name in ("b/x[1].csv", "", "*.jsonl", "**/*")]
    assert find_files(inputs) == (
        [tmp_path / "a.jsonl", tmp_path / "b/x[1].csv"],
        [tmp_path / "notes.md"],
    )
    with pytest.raises(UserError, match="is not a file of JSON Lines"):
        find_files([str(tmp_path / "notes.md")])


def test_a_link_is_read_by_its_own_name(tmp_path):
    (tmp_path / "blob").touch()
    (tmp_path / "news.csv").symlink_to(tmp_path / "blob")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert find_files([str(tmp_path)]) == ([tmp_path / "news.csv"], [tmp_path / "blob"])
