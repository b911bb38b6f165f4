"""Links ever larger archives, made of a real run: `python benchmarks/link_scale.py RUN_FOLDER`.

Each repeat of the run has other names and numbers, and later dates. So it holds other events, in the same words.
"""

import tempfile
import time
from collections import Counter
from multiprocessing import Process
from pathlib import Path
from typing import Annotated

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import typer
from scale_drill import watch

from ecr.archive.finished import Run
from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.tables import SCHEMAS
from ecr.cli import main as command_line
from ecr.linking.sketch import HASH_SHIFT, NAME, NUMBER

_IDS = ("article_id", "duplicate_of", "mention_id", "chain_id")
_DAYS_APART = 30
_MIXED = """
    SELECT count(*) FILTER (repeats > 1) FROM (
        SELECT count(DISTINCT split_part(article_id, '.', 1)) AS repeats FROM read_parquet($files) GROUP BY event_id
    )
"""


def repeated(column: pa.Array, name: str, repeat: int) -> pa.Array:
    if name in _IDS:
        return pc.binary_join_element_wise(str(repeat), column, ".")
    if name == "date":
        return pc.add(column.cast(pa.int32()), pa.scalar(repeat * _DAYS_APART, pa.int32())).cast(pa.date32())
    if name == "terms":
        terms = np.asarray(column.values)
        others = terms ^ np.uint32(repeat * 40503 << HASH_SHIFT)
        return pa.ListArray.from_arrays(column.offsets, np.where(terms & (NAME | NUMBER), others, terms))
    if name == "chains":
        fields = [repeated(column.values.field(field.name), field.name, repeat) for field in column.values.type]
        return pa.ListArray.from_arrays(column.offsets, pa.StructArray.from_arrays(fields, fields=column.values.type))
    return column


def write_repeats(source: Path, target: Path, chains: int) -> None:
    """A part for each repeat, until there are about that many chains."""
    manifest = Run(source).manifest
    run = OutputFolder(source, manifest)
    tables = {name: pa.concat_tables(run.read_columns(name, schema.names)) for name, schema in SCHEMAS.items()}
    output = OutputFolder(target, Manifest(model=manifest.model, settings=manifest.settings))
    output.begin()
    for repeat in range(max(round(chains / manifest.totals["chains"]), 1)):
        changed = {
            table: pa.table([repeated(rows[c].combine_chunks(), c, repeat) for c in rows.column_names], rows.schema)
            for table, rows in tables.items()
        }
        output.publish([Results(0, changed, Counter(chains=manifest.totals["chains"]))])
    output.finish()


def main(run: Path, sizes: Annotated[list[int] | None, typer.Argument()] = None, workers: int | None = None) -> None:
    for chains in sizes or [100_000, 1_000_000]:
        with tempfile.TemporaryDirectory() as folder:
            write_repeats(run, Path(folder), chains)
            arguments = ["link", folder, *([f"--workers={workers}"] if workers else [])]
            job, started = Process(target=command_line, args=[arguments]), time.monotonic()
            job.start()
            peaks, seconds = watch(job), time.monotonic() - started
            [(mixed,)] = duckdb.execute(_MIXED, {"files": f"{folder}/event_chains/*"}).fetchall()
        print(f"{seconds:.0f} s, {dict(peaks)}, {mixed:,} events that mix repeats\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
