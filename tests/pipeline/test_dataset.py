"""The dataset function, and jobs that join a Ray that is already running."""

import json
import sys

import pyarrow.parquet as pq
import pytest

import ecr
from ecr.archive.tables import SCHEMAS
from ecr.cli import main


@pytest.fixture
def ray(local_ray):
    return sys.modules["ray"]


def test_a_dataset_gives_the_rows_of_the_job(ray, records, tmp_path):
    rows = [record | {"id": str(number)} for number, record in enumerate(records * 14)]
    rows[3]["text"] = ""
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    run = ["run", str(tmp_path / "a.jsonl"), "--output", str(tmp_path / "out"), "--workers", "1", "--keep-duplicates"]
    assert main([*run, "--limit", "7"]) == 0
    assert pq.read_table(tmp_path / "out" / "articles").num_rows == 6
    assert main(run) == 0

    mentions = ecr.resolve_dataset(ray.data.read_json(str(tmp_path / "a.jsonl"))).materialize()
    assert mentions.schema().base_schema == SCHEMAS["mentions"]
    expected = pq.read_table(tmp_path / "out" / "mentions").to_pylist()
    assert {row["mention_id"]: row for row in mentions.take_all()} == {row["mention_id"]: row for row in expected}


def test_a_bad_row_is_not_dropped(ray):
    articles = ray.data.from_items([{"id": "x", "text": "A fire.", "mentions": [{"start": 0, "end": 99}]}])
    with pytest.raises(Exception, match="id 'x': mentions: 0 to 99"):
        ecr.resolve_dataset(articles, workers=1).take_all()
