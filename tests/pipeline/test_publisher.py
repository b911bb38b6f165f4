import random
import time
from collections import Counter

import pyarrow as pa
import pytest

from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.tables import SCHEMAS
from ecr.pipeline.publisher import publish
from ecr.pipeline.work import unwrap, wrap

RECORDS = 40


def opened(path):
    folder = OutputFolder(path, Manifest(model="fast", settings={}))
    folder.begin()
    return folder


def results(first, rng):
    for number in range(first, RECORDS):
        rows = {name: [{"source_position": number}] * (name == "articles") for name in SCHEMAS}
        result = Results(number, {n: pa.Table.from_pylist(rows[n], SCHEMAS[n]) for n in rows}, Counter(read=1))
        yield unwrap(wrap(result.as_files() if rng.random() < 0.5 else result))
        yield from [None] * rng.randrange(2)


def positions(folder):
    return [n for table in folder.read_columns("articles", ["source_position"]) for n in table[0].to_pylist()]


@pytest.mark.parametrize("seed", range(4))
def test_only_a_prefix_is_recorded_whichever_write_is_slow_or_fails(tmp_path, seed):
    rng, folder = random.Random(seed), opened(tmp_path)
    write, doomed = folder.write_parts, rng.randrange(5, RECORDS)

    def unreliable(first, batch):
        time.sleep(random.Random(first).random() / 30)
        if any(result.first == doomed for result in batch):
            raise OSError("full")
        return write(first, batch)

    folder.write_parts = unreliable
    with pytest.raises(OSError, match="full"):
        publish(folder, 3, results(0, rng))

    folder = opened(tmp_path)
    done = folder.manifest.counts["read"]
    assert done <= doomed and positions(folder) == list(range(done))
    publish(folder, 2, results(done, rng))
    folder.finish()
    assert positions(folder) == list(range(RECORDS))
    assert {str(file.relative_to(tmp_path)) for file in tmp_path.glob("*/*")} == set(folder.manifest.files)


def test_parquet_files_leave_their_block_without_a_copy():
    block = wrap(Results(0, {}, Counter(), files={"articles": pa.py_buffer(b"PAR1" * 100)}))
    file, data = unwrap(block).files["articles"], block["value"].chunk(0).buffers()[-1]
    assert unwrap(pa.concat_tables([wrap("before"), block]).combine_chunks()[1:]).files["articles"] == file
    assert file == b"PAR1" * 100 and data.address < pa.py_buffer(file).address < data.address + data.size
