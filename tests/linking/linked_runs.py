"""Makes output folders as `ecr run` does, but in this process, and reads their events."""

import json
from collections import defaultdict
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq

from ecr.archive.output import Manifest, OutputFolder
from ecr.archive.records import Record
from ecr.archive.tables import Entry
from ecr.cli import main
from ecr.document import Document
from ecr.linking.linker import linker_for
from ecr.linking.tables import linked_files
from ecr.pipeline.shards import finish_shard
from ecr.pipeline.work import Work, unwrap

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.jsonl"))
NEWS = {row["id"]: row for file in EXAMPLES for row in map(json.loads, file.read_text().splitlines())}
COPIES = {"mill-reprint": "mill-wire"}


def run(model, folder, *parts, news=NEWS, omit_text=False, keep_duplicates=False, vectors=True):
    """Adds a part for each list of ids."""
    settings = {"omit_text": omit_text, "keep_duplicates": keep_duplicates}
    output = OutputFolder(folder, Manifest(model="fast", settings=settings))
    output.begin()
    for names in parts:
        entries = [_entry(news[name], None if keep_duplicates else COPIES.get(name)) for name in names]
        records = [entry.record for entry in entries if entry.status == "processed"]
        state = list(model.engine.batches(record.document for record in records))
        work = Work(records, output.manifest.counts["read"], entries, state)
        basis = linker_for("fast").basis if vectors else None
        output.publish([unwrap(finish_shard(omit_text, keep_duplicates, basis, work))])
    output.finish()
    return folder


def _entry(row, original):
    day = row.get("date") and date.fromisoformat(row["date"])
    record = Record(
        Document(row["id"], row["text"]), row["id"], day, None, None, row.get("url"), row.get("outlet"), None
    )
    return Entry("news.jsonl", 1, record, "duplicate" if original else "processed", original)


def link(folder):
    assert main(["link", str(folder), "--workers", "1"]) == 0
    return tables(folder)


def tables(folder):
    return {
        table: [row for file in files for row in pq.read_table(file.open("rb"), use_threads=False).to_pylist()]
        for table, files in linked_files(folder).items()
    }


def articles_by_event(linked):
    found = defaultdict(set)
    for row in linked["event_chains"]:
        found[row["event_id"]].add(row["article_id"])
    return found


def event_of(linked, chain):
    [name] = [row["event_id"] for row in linked["event_chains"] if row["chain_id"] == chain]
    [event] = [row for row in linked["events"] if row["event_id"] == name]
    return event
