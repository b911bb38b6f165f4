"""A shard is some consecutive records. It travels through the pools as one block, and comes back as table rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ecr.archive.fields import Fields
from ecr.archive.output import Results
from ecr.archive.records import Record
from ecr.archive.stream import Archive, RawRow
from ecr.archive.tables import Entry, input_tables, mentions_table, without_text
from ecr.choices import DateOrder
from ecr.errors import BadRecord, UserError
from ecr.inference.resolved import joined_vectors
from ecr.linking.sketch import sketch_articles
from ecr.pipeline.work import Work, unwrap, wrap
from ecr.ragged import Floats, under_budget
from ecr.survey.roster import Fate, Roster
from ecr.survey.scan import fingerprint

_RECORD_COST = 50
_BYTES_PER_CHARACTER = 16  # Reading that many costs no more than the model's work on one.
_WORTH_A_PART = 1_000_000  # In characters. The worker then makes the Parquet files, which spares the driver.


@dataclass(frozen=True)
class Shard:
    rows: list[tuple[RawRow, Fate]]
    files: dict[int, tuple[str, DateOrder | None]]
    """Each one's name, and the order that its dates prove."""


def cut_shards(archive: Archive, roster: Roster, first: int, stop: int, size: Callable[[int], int]) -> Iterator[Shard]:
    """`size` gives a shard's budget in characters, from the number of records that are left."""
    raw_rows, uncut = archive.rows(roster.place_of(first)), stop - first

    def paired(fate: Fate) -> tuple[RawRow, Fate]:
        if not (row := next(raw_rows, None)):
            raise _changed("the input")
        return row, fate

    def cost(pair: tuple[RawRow, Fate]) -> int:
        return _RECORD_COST + pair[1].size + len(pair[0].data) // _BYTES_PER_CHARACTER

    for rows in under_budget(map(paired, roster.fates(first, stop)), cost, lambda: size(uncut)):  # noqa: B023
        uncut -= len(rows)
        files = range(rows[0][0].place.file, rows[-1][0].place.file + 1)
        yield Shard(rows, {file: (archive.name_of(file), roster.date_orders.get(file)) for file in files})


def start_shard(fields: Fields, block: pa.Table) -> Work:
    shard: Shard = unwrap(block)
    entries = []
    for row, fate in shard.rows:
        name, order = shard.files[row.place.file]
        record = row.parse(fields, order)
        if fingerprint(row.position, record) != fate.fingerprint:
            raise _changed(name)
        if isinstance(record, Record) and fate.article_id:
            record = record.named(fate.article_id)
        entries.append(Entry(name, row.position, record, fate.status, fate.duplicate_of))
    records = [entry.record for entry in entries if isinstance(entry.record, Record) and entry.status == "processed"]
    return Work(records, number=shard.rows[0][1].number, context=entries)


def finish_shard(omits_text: bool, keeps_copies: bool, basis: Floats | None, work: Work) -> pa.Table:
    verdicts = (v for item in work.state for v in ([item] if isinstance(item, BadRecord) else [None] * len(item.texts)))
    failures = {record.document.id: error for record, error in zip(work.records, verdicts, strict=True) if error}
    entries: list[Entry] = work.context
    for number, entry in enumerate(entries):
        if isinstance(entry.record, Record) and (error := failures.get(entry.record.document.id)):
            entries[number] = Entry(entry.file, entry.position, error, "rejected")
    records = [record for record in work.records if record.document.id not in failures]
    batches = [item for item in work.state if not isinstance(item, BadRecord)]
    mentions = mentions_table(records, batches)
    tally = Counter(entry.status for entry in entries) + Counter(
        read=len(entries),
        fatal=len(failures),
        size=sum(record.document.size for record in work.records),
        words=sum(len(record.document.text.split()) for record in records),
        mentions=len(mentions),
        chains=pc.count_distinct(mentions["chain_id"]).as_py(),
        unread_dates=sum(isinstance(r := e.record, Record) and bool(r.date_text and not r.date) for e in entries),
    )
    tables = input_tables(entries) | {"mentions": mentions}
    processed = tables["articles"].filter(pc.field("status") == "processed")
    may_be_copy = [keeps_copies and record.document.mentions is None for record in records]
    tables["sketches"] = sketch_articles(processed, mentions, joined_vectors(batches), basis, may_be_copy)
    tables = without_text(tables) if omits_text else tables
    results = Results(work.number or 0, tables, tally, work.engine, work.began, _examples(tables))
    return wrap(results.as_files() if tally["size"] >= _WORTH_A_PART else results)


def _examples(tables: dict[str, pa.Table]) -> dict[str, str]:
    examples = {}
    for row in tables["rejects"][:1].to_pylist():
        examples["reject"] = f"; for example {row['source_file']}:{row['source_position']}: {row['reason']}"
    articles = tables["articles"]
    for row in articles.filter(pc.and_(articles["date"].is_null(), articles["date_text"].is_valid()))[:1].to_pylist():
        examples["date"] = f"; for example {row['date_text'][:40]!r} at {row['source_file']}:{row['source_position']}"
    return examples


def _changed(name: str) -> UserError:
    return UserError(f"{name} changed while the job was running")
