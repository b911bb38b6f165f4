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
from ecr.pipeline.work import Work, unwrap, wrap
from ecr.survey.roster import Fate, Roster
from ecr.survey.scan import fingerprint

_RECORD_COST = 50
_BYTES_PER_CHARACTER = 16  # Reading that many costs no more than the model's work on one.


@dataclass(frozen=True)
class Shard:
    rows: list[tuple[RawRow, Fate]]
    files: dict[int, tuple[str, DateOrder | None]]
    """Each one's name, and the order that its dates prove."""


def cut_shards(archive: Archive, roster: Roster, first: int, stop: int, size: Callable[[], int]) -> Iterator[Shard]:
    """`size` gives the budget in characters, which follows the cluster's devices."""
    raw_rows, shard, spent = archive.rows(roster.place_of(first)), Shard([], {}), 0
    for fate in roster.fates(first, stop):
        if not (row := next(raw_rows, None)):
            raise _changed("the input")
        cost = _RECORD_COST + fate.size + len(row.data) // _BYTES_PER_CHARACTER
        if shard.rows and spent + cost > size():
            yield shard
            shard, spent = Shard([], {}), 0
        shard.rows.append((row, fate))
        spent += cost
        if (file := row.place.file) not in shard.files:
            shard.files[file] = archive.name_of(file), roster.date_orders.get(file)
    yield shard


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


def finish_shard(omits_text: bool, work: Work) -> pa.Table:
    outcomes = {record.document.id: outcome for record, outcome in zip(work.records, work.state, strict=True)}
    entries: list[Entry] = work.context
    for number, entry in enumerate(entries):
        if isinstance(entry.record, Record) and isinstance(error := outcomes.get(entry.record.document.id), BadRecord):
            entries[number] = Entry(entry.file, entry.position, error, "rejected")
    records = [record for record in work.records if not isinstance(outcomes[record.document.id], BadRecord)]
    mentions = mentions_table(records, [outcomes[record.document.id] for record in records])
    tally = Counter(entry.status for entry in entries) + Counter(
        read=len(entries),
        fatal=len(work.records) - len(records),
        size=sum(record.document.size for record in work.records),
        words=sum(len(record.document.text.split()) for record in records),
        mentions=len(mentions),
        chains=pc.count_distinct(mentions["chain_id"]).as_py(),
        unread_dates=sum(isinstance(r := e.record, Record) and bool(r.date_text and not r.date) for e in entries),
    )
    tables = input_tables(entries) | {"mentions": mentions}
    return wrap(
        Results(work.number or 0, without_text(tables) if omits_text else tables, tally, work.engine, work.began)
    )


def _changed(name: str) -> UserError:
    return UserError(f"{name} changed while the job was running")
