import io
from datetime import date

import fastavro
import pyarrow as pa
import pytest
from reading import records, texts

from ecr.archive.formats import avro

ARTICLE = {"an": "EX1", "snippet": "A strike.", "body": "Talks resume.", "publication_datetime": 1520242200000}
FIRES = [{"body": f"Fire {n}."} for n in range(300)]


def packed(rows, time="long", **options):
    kinds = dict.fromkeys(["an", "snippet", "body", "action"], "string") | {"publication_datetime": time}
    fields = [{"name": name, "type": ["null", kind], "default": None} for name, kind in kinds.items()]
    file = io.BytesIO()
    fastavro.writer(file, {"type": "record", "name": "Article", "fields": fields}, rows, **options)
    return file.getvalue()


@pytest.mark.parametrize("time", ["long", {"type": "long", "logicalType": "timestamp-millis"}])
def test_factiva(tmp_path, time):
    [record] = records(tmp_path / "a.avro", packed([ARTICLE], time)).values()
    assert (record.source_id, record.date) == ("EX1", date(2018, 3, 5))
    assert record.document.text == "A strike.\n\nTalks resume."


def test_each_action_is_accounted_for(tmp_path):
    rows = [ARTICLE | {"action": "add"}, {"an": "EX1", "action": "rep", "body": "New."}, {"an": "EX1", "action": "del"}]
    _, replacement, deletion = texts(tmp_path / "a.avro", packed(rows)).values()
    assert replacement == "New."
    assert "deletes article 'EX1'" in deletion


@pytest.mark.parametrize("codec", ["null", "deflate", "bzip2", "xz", "zstandard"])
def test_codecs(tmp_path, codec):
    found = texts(tmp_path / "a.avro", packed(FIRES, codec=codec, sync_interval=1000))
    assert found == {n: row["body"] for n, row in enumerate(FIRES, 1)}


def test_snappy(tmp_path):
    header = packed([]).replace(b"\x08null", b"\x0csnappy")
    block, file = io.BytesIO(), io.BytesIO()
    fastavro.schemaless_writer(block, fastavro.reader(io.BytesIO(packed([]))).writer_schema, {"body": "Fire. " * 99})
    fastavro.schemaless_writer(file, "long", 1)
    fastavro.schemaless_writer(file, "bytes", pa.compress(block.getvalue(), "snappy", asbytes=True) + bytes(4))
    assert texts(tmp_path / "a.avro", header + file.getvalue() + header[-16:]) == {1: "Fire. " * 99}


@pytest.mark.parametrize("codec", ["null", "deflate"])
def test_a_truncated_file_keeps_its_good_records(tmp_path, codec):
    *good, reason = texts(tmp_path / "a.avro", packed(FIRES, codec=codec)[:-200]).values()
    assert good == [row["body"] for row in FIRES[: max(len(good), 100)]]
    assert "damaged" in reason


def test_any_cut_or_changed_byte_is_survived(tmp_path):
    content = packed([ARTICLE] * 2)
    for place in range(1, len(content), 3):
        assert texts(tmp_path / "a.avro", content[:place] + b"\xff" + content[place + 1 :])
        texts(tmp_path / "a.avro", content[:place])


@pytest.mark.parametrize("codec", ["null", "deflate"])
def test_a_giant_block_rejects_only_itself(tmp_path, monkeypatch, codec):
    monkeypatch.setattr(avro, "LARGEST_BLOCK", 1000)
    found = texts(tmp_path / "a.avro", packed([{"body": "a" * 50_000}, {"body": "B."}], codec=codec))
    assert found == {1: "a block of 1 records is larger than 1,000 bytes", 2: "B."}


def test_bad_bytes_reject_only_their_record(tmp_path):
    bad, good = texts(tmp_path / "a.avro", packed(FIRES[:2]).replace(b"Fire 0", b"Fir\xe9 0")).values()
    assert "not valid Unicode" in bad
    assert good == "Fire 1."
