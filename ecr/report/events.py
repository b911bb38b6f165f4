"""Counts all the events of a run, and chooses those that the page lists, with their chains."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecr.archive.finished import Part, Run
from ecr.archive.tables import read_table
from ecr.linking.tables import SCHEMAS
from ecr.ragged import Ints, ranks_within
from ecr.report.gathering import Fold, read_ahead
from ecr.storage.paths import AnyPath

MOST_EVENTS = 10_000
MOST_LINKS = 40_000
_FULL_CORE = 40  # In bytes.

_EVENTS = pa.schema(field for field in SCHEMAS["events"] if field.name != "mention_id")
_CHAINS = _EVENTS.append(pa.field("article_id", pa.string()))
_DAYS = pa.schema([("type", pa.string()), ("first_date", pa.date32()), ("events", pa.int64())])
_LINKS = pa.schema([("event", pa.int32()), ("score", pa.float64()), ("chain_id", pa.string()), _CHAINS[-1]])


class Selection(NamedTuple):
    events: pa.Table
    """By standing."""
    links: pa.Table
    """Chains of those events, the surest of each first. `event` is a row of `events`."""
    days: pa.Table
    """How many events of the whole run have each type and first date."""


def select_events(run: Run) -> Selection:
    """Until a run is linked, each chain is an event."""
    if run.linked:
        schema, tables = _EVENTS, read_ahead(partial(read_table, columns=_EVENTS.names), run.linked["events"])
    else:
        schema, tables = _CHAINS, read_ahead(_chains_as_events, run.parts)
    contenders, days = Fold(schema, _contenders), Fold(_DAYS, _summed)
    for table in tables:
        contenders.add(table)
        days.add(_summed(table.append_column("events", pa.repeat(1, len(table)))))
    events = contenders.result().sort_by("event_id")
    events = events.take(np.lexsort([-_sizes(events), _standings(events)])[:MOST_EVENTS])
    if run.linked:
        links = _links_of(events["event_id"].combine_chunks(), run.linked["event_chains"])
    else:
        numbers = np.arange(len(events))
        links = pa.table([numbers, np.ones(len(events)), events["event_id"], events["article_id"]], schema=_LINKS)
    return Selection(events.select(_EVENTS.names), links, days.result())


def _sizes(events: pa.Table) -> Ints:
    """One number that orders events by stories, then mentions, then having a type, then articles."""
    stories, mentions, articles = (events[name].to_numpy() for name in ("stories", "mentions", "articles"))
    is_typed = events["type"].is_valid().to_numpy().astype(np.int64)
    return stories << 38 | mentions.clip(max=2**24 - 1) << 14 | is_typed << 13 | articles.clip(max=2**13 - 1)


def _standings(events: pa.Table) -> Ints:
    """The best of three places by size: among all events, in the event's type, and in its month.

    A place in one of n groups counts n times, so the three have equal shares, and so have the groups of each.
    """
    order = np.argsort(-_sizes(events), kind="stable")
    best = np.arange(1, len(events) + 1)
    for column in (events["type"], pc.floor_temporal(events["first_date"], unit="month")):
        groups = column.combine_chunks().dictionary_encode(null_encoding="encode")
        best = np.minimum(best, (ranks_within(groups.indices.to_numpy()[order]) + 1) * len(groups.dictionary))
    standings = np.empty_like(best)
    standings[order] = best
    return standings


def _contenders(events: pa.Table) -> pa.Table:
    """More events can only worsen a standing, so one that is dropped here would never be chosen."""
    return events.filter(_standings(events) <= MOST_EVENTS)


def _summed(rows: pa.Table) -> pa.Table:
    groups = rows.select(_DAYS.names).group_by(["type", "first_date"], use_threads=False)
    return groups.aggregate([("events", "sum")]).rename_columns(_DAYS.names)


def _chains_as_events(part: Part) -> pa.Table:
    """A chain is named by its first mention that has a type and a full core sentence, or comes nearest to that."""
    if not part.mentions:
        return _CHAINS.empty_table()
    mentions = read_table(part.mentions, ["chain_id", "type", "core_sentence", "article_id"])
    chains = mentions["chain_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    sizes = np.bincount(chains)
    lacking = _FULL_CORE - pc.binary_length(mentions["core_sentence"]).fill_null(0).to_numpy().clip(max=_FULL_CORE)
    faults = lacking + _FULL_CORE // 4 * mentions["type"].is_null().to_numpy().astype(np.int64)
    leads = np.full_like(sizes, np.iinfo(np.int64).max)
    np.minimum.at(leads, chains, faults * len(chains) + np.arange(len(chains)))
    chain_ids, types, cores, article_ids = mentions.take(leads % len(chains)).columns
    articles = read_table(part.articles, ["article_id", "date"])
    dates = articles["date"].take(pc.index_in(article_ids, articles["article_id"].combine_chunks()))
    ones, outlets = np.ones_like(sizes), np.zeros_like(sizes)  # Only linking counts copies and outlets.
    return pa.table([chain_ids, types, cores, dates, dates, sizes, ones, ones, outlets, article_ids], schema=_CHAINS)


def _links_of(event_ids: pa.Array, files: list[AnyPath]) -> pa.Table:
    def read(path: AnyPath) -> pa.Table:
        rows = read_table(path, ["event_id", *_LINKS.names[1:]])
        rows = rows.set_column(0, "event", pc.index_in(rows["event_id"], event_ids))
        return rows.filter(rows["event"].is_valid())

    links = Fold(_LINKS, _shared_out)
    for rows in read_ahead(read, files):
        links.add(rows)
    return links.result()


def _shared_out(links: pa.Table) -> pa.Table:
    """Each event keeps its surest chain. The nth event has 1/n as many more as the first, if it has that many."""
    links = links.sort_by([("event", "ascending"), ("score", "descending"), ("chain_id", "ascending")])
    events = links["event"].to_numpy()
    return links.take(np.sort(np.argsort((events + 1) * ranks_within(events), kind="stable")[:MOST_LINKS]))
