import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import texts

from ecr.archive.fields import Fields
from ecr.archive.formats import json_stream
from ecr.archive.formats.catalogue import read_rows
from ecr.archive.formats.json_stream import JsonStream
from ecr.archive.options import ReadOptions

ROWS = [{"comments": [{"text": "No."}], "text": 'A "café" [burns] {now}\\'}, {"id": 2, "text": "B."}]
CLEAN = {1: ROWS[0]["text"], 2: "B."}
A, B = map(json.dumps, ROWS)
SHAPES = {
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2),
    "array without indent": json.dumps(ROWS, indent=0),
    "a line each": f"[\n{A},\n{B}\n]\n",
    "commas first": f"[\n{A}\n,\n{B}\n]\n",
    "last comma": f"[{A},\n{B},\n]",
    "joined arrays": f"[{A}]\n\ufeff[\n{B}\n]",
    "indented objects": "".join(json.dumps(row, indent=4) for row in ROWS),
    "objects on one line": A + B,
    "wrapped": json.dumps({"status": "ok", "title": "Feed", "articles": ROWS, "total": 2}),
    "wrapped, indented": json.dumps({"query": {"tags": [{"a": 1}]}, "Reports": ROWS, "next": None}, indent=1),
    "wrapped twice": json.dumps({"response": {"docs": ROWS}}),
    "pages": "\n".join(json.dumps({"results": rows}) for rows in (ROWS[:1], [], ROWS[1:])),
    "two lists": json.dumps({"2018": ROWS[:1], "2019": ROWS[1:]}),
    "lines": f"{A}\n{B}",
    "windows": "\ufeff\r\n" + json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(tmp_path, shape):
    assert texts(tmp_path / "a.json", SHAPES[shape]) == CLEAN


@pytest.mark.parametrize("content", ["", "[]", "[\n]\n", '{"articles": []}'])
def test_no_records(tmp_path, content):
    assert texts(tmp_path / "a.json", content) == {}


@pytest.mark.parametrize("line", ["{", "[", "[1]", '{"id": 1,', '{"text": "cut', '[{"text": "A', "[INFO] go", "\0" * 9])
def test_a_bad_first_line_leaves_json_lines_as_they_are(tmp_path, line):
    found = texts(tmp_path / "a.json", f"{line}\n\n{A}\n{B}\n")
    assert found.pop(1).startswith("the line")
    assert found == {3: CLEAN[1], 4: "B."}


@pytest.mark.parametrize("indent", [None, 2])
def test_comments_are_not_articles(tmp_path, indent):
    content = json.dumps({"comments": [{"text": "No."}], "story": "A.", "title": "T"}, indent=indent)
    assert "no field 'text'" in texts(tmp_path / "a.json", content)[1]
    assert texts(tmp_path / "a.json", text_field="story") == {1: "A."}


@pytest.mark.parametrize(
    ("element", "reason"),
    [
        (b'{"text": "A.",}', "not valid JSON"),
        (b"null", "not a JSON object"),
        (b'{"text": "caf\xe9"}', "not valid Unicode"),
        (b'{"text": "%s"}' % (b"a" * 200_000), "longer than 100,000"),
    ],
    ids=["invalid", "null", "undecodable", "giant"],
)
def test_a_bad_element_rejects_only_itself(tmp_path, monkeypatch, element, reason):
    monkeypatch.setattr(json_stream, "LONGEST_LINE", 100_000)
    found = texts(tmp_path / "a.json", b'[{"text": "A."}, %s, {"text": "B."}]' % element)
    assert reason in found.pop(2)
    assert found == {1: "A.", 3: "B."}


@pytest.mark.parametrize("wrap", [list, lambda rows: {"articles": rows}], ids=["array", "wrapped"])
@pytest.mark.parametrize(("name", "pack"), [("a.json", bytes), ("a.json.gz", gzip.compress)])
def test_a_truncated_array_keeps_its_good_records(tmp_path, wrap, name, pack):
    content = pack(json.dumps(wrap([{"text": f"Fire {n}."} for n in range(500)])).encode())
    *good, reason = texts(tmp_path / name, content[: len(content) // 2]).values()
    assert good == [f"Fire {n}." for n in range(max(len(good), 150))]
    assert "damaged" in reason


def test_a_large_array_is_read_in_little_memory(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"articles": [{"text": "Fire. " * 2000}] * 2500}))
    tracemalloc.start()
    count = sum(isinstance(row, dict) for (_, row), _ in read_rows(tmp_path / "a.json", "utf-8", Fields(ReadOptions())))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2500
    assert peak < 10_000_000


SCALARS = st.none() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\{}[],\n ', max_size=6)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text('"\\}'), inner), max_leaves=6)


@settings(max_examples=50, deadline=None)
@given(st.lists(VALUES, max_size=3), st.integers(1, 7))
def test_values_do_not_depend_on_where_chunks_end(values, size):
    text = "".join(json.dumps(value) + " " for value in values)
    stream = JsonStream(text[start : start + size] for start in range(0, len(text), size))
    assert [stream.value() for _ in values] == values
    assert stream.peek() == ""
