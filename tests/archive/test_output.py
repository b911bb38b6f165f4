from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.tables import SCHEMAS
from ecr.storage import writers


class Killed(Exception):
    pass


def results(number):
    tables = {name: pa.Table.from_pylist([{"source_position": number}], schema) for name, schema in SCHEMAS.items()}
    return Results(number, tables, Counter(read=1), digest=str(number), share_read=0)


def run(path):
    folder = OutputFolder(path, Manifest(model="fast", settings={}))
    folder.begin()
    for number in range(folder.manifest.counts["read"], 2):
        folder.publish([results(number)])
    folder.finish()


@pytest.mark.parametrize("writes", range(18))
def test_a_kill_at_any_write_loses_and_repeats_nothing(tmp_path, monkeypatch, writes):
    left = iter(range(writes))

    def sync(path):
        if next(left, None) is None:
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(writers, "_sync", sync)
        run(tmp_path)
    assert not (tmp_path / "manifest.json").exists()
    run(tmp_path)
    assert pq.read_table(tmp_path / "articles")["source_position"].to_pylist() == [0, 1]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["articles", "manifest.json", "mentions", "rejects"]


def test_a_gap_in_the_results_stops_the_job(tmp_path):
    folder = OutputFolder(tmp_path, Manifest(model="fast", settings={}))
    folder.begin()
    with pytest.raises(RuntimeError, match="from record 1, not 2"):
        folder.publish([results(0), results(2)])
