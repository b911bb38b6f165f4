"""Reads a finished run into a collection, by way of scratch files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ecr.archive.layout import part_name
from ecr.archive.output import OutputFolder
from ecr.archive.tables import SCHEMAS, parquet_bytes, read_table
from ecr.copies.index import SKETCHES as COPY_SKETCHES
from ecr.copies.index import CopyIndex
from ecr.errors import UserError
from ecr.linking.collection import ARTICLES, Collection
from ecr.linking.sketch import SKETCHES, sketch_articles


def read_collection(output: OutputFolder, linked_parts: int, scratch: Path) -> Collection:
    """The articles of the first `linked_parts` parts are not new."""
    path, listed, count = str(scratch / "sketches.arrow"), [ARTICLES.empty_table()], 0
    with CopyIndex(scratch) as index, pa.ipc.new_file(path, SKETCHES) as file:
        for part, sketches, dates in _parts(output):
            file.write(sketches)
            size, ids = len(sketches), sketches["article_id"]
            columns = [ids, dates, sketches["chain_count"], np.full(size, part >= linked_parts), pa.nulls(size)]
            listed.append(pa.table(columns, schema=ARTICLES))
            columns = [np.arange(size) + count, ids, sketches["copy_sketch"], dates, np.zeros(size, bool)]
            index.add(pa.table(columns, schema=COPY_SKETCHES).filter(pc.field("sketch").is_valid()))
            count += size
        copy_of = np.full(count, None)
        for number, original in index.copies():
            copy_of[number] = original
    articles = pa.concat_tables(listed).drop_columns("copy_of").append_column("copy_of", pa.array(copy_of, pa.string()))
    return Collection(articles, pa.ipc.open_file(pa.memory_map(path)).read_all().to_batches())


def _parts(output: OutputFolder) -> Iterator[tuple[int, pa.Table, pa.ChunkedArray]]:
    """The number of each part with processed articles, and their sketches and dates."""
    files = set(output.manifest.files)
    for part in range(output.manifest.parts):
        if (name := part_name("articles", part)) not in files:
            continue
        if dates := _processed(output, name, ["date"])["date"]:
            is_stored = (name := part_name("sketches", part)) in files
            yield part, read_table(output.path / name, SKETCHES.names) if is_stored else _made_up(output, part), dates


def _made_up(output: OutputFolder, part: int) -> pa.Table:
    """The sketches of a part from before they were stored. They have no vectors, and are kept for next time."""
    if note := output.read_note(name := f"sketches-{part}"):
        return pq.ParquetFile(pa.BufferReader(note)).read(use_threads=False)
    if output.manifest.settings.get("omit_text"):
        raise UserError(f"an earlier release began {output.path} without its text, so it cannot be linked; run again")
    articles = _processed(output, part_name("articles", part), ["article_id", "title", "text"])
    mentions = SCHEMAS["mentions"].empty_table()
    if (file := part_name("mentions", part)) in output.manifest.files:
        mentions = read_table(output.path / file, mentions.column_names)
    sketches = sketch_articles(articles, mentions, may_be_copy=[True] * len(articles))
    output.write_note(name, parquet_bytes(sketches))
    return sketches


def _processed(output: OutputFolder, file: str, columns: list[str]) -> pa.Table:
    return read_table(output.path / file, ["status", *columns]).filter(pc.field("status") == "processed")
