"""Carries events between their tables and `Events`, through a database on disk that does the joins and the counting."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ecr.archive.tables import SCHEMAS as RUN_SCHEMAS
from ecr.archive.tables import read_table
from ecr.copies.index import DUCKDB
from ecr.linking.clustering import Events
from ecr.linking.collection import Collection
from ecr.linking.tables import SCHEMAS
from ecr.ragged import tiles
from ecr.storage.paths import AnyPath

CHAINS_PER_FILE = 250_000

# What is read of each table.
_COLUMNS = {
    "articles": ["article_id", "duplicate_of", "date", "outlet", "url"],
    "mentions": ["mention_id", "article_id", "chain_id", "type", "core_sentence", "score", "start", "arguments"],
    "event_chains": ["chain_id", "event_id", "score"],
    "merged_events": ["old_event_id"],
}
# A mention speaks well for its event if it is surely a trigger, comes early, and has arguments of a phrase's length.
_MERIT = """score - ln(100 + start) / 8 + coalesce(list_sum([
    CASE a.role WHEN 'arg1' THEN 0.5 WHEN 'other' THEN 0.1 ELSE 0.3 END
    FOR a IN arguments IF a.end - a.start BETWEEN 5 AND 45
]), 0)"""
_OUTLET = "coalesce(nullif(trim(outlet), ''), nullif(regexp_extract(url, '://(?:www[.])?([^/:?#]+)', 1), ''))"
_KEPT = dict.fromkeys(_COLUMNS, "*") | {
    "articles": f"* EXCLUDE (outlet, url), lower({_OUTLET}) AS outlet",
    "mentions": f"* EXCLUDE (score, start, arguments), {_MERIT} AS merit",
}

# A chain's id is its article's, "-c" and a number. An event's is that of its founder, with "-e".
_NUMBERED = """(
    SELECT {table}.*, first_chain + split_part({column}, '-', -1)[2:]::BIGINT AS {name}
    FROM {table} JOIN placed ON placed.article_id = regexp_replace({column}, '-[ce][0-9]+$', '')
)"""
_GATHER = """
    CREATE TABLE coverage AS
    SELECT coalesce(duplicate_of, article_id) AS article_id, count(*) AS articles, min(date) AS first_date,
        max(date) AS last_date, list(DISTINCT outlet) AS outlets
    FROM articles GROUP BY 1;

    CREATE TABLE members AS
    FROM {mentions} JOIN linked USING (number) JOIN placed USING (article_id) JOIN coverage USING (article_id)
    ORDER BY founder;

    INSERT INTO merged_events SELECT DISTINCT event_id FROM event_chains;
    CREATE TABLE retired AS SELECT old_event_id, founder FROM {old_ids} JOIN linked USING (number)
    WHERE number != founder;
"""
_TILE = r"""
    WITH tile AS (FROM members WHERE founder >= $first AND founder < $stop),
    names AS (
        SELECT DISTINCT founder, regexp_replace(chain_id, '-c([0-9]+)$', '-e\1') AS event_id
        FROM tile WHERE number = founder
    )
"""
_QUERIES = {
    "events": """,
        counts AS (
            SELECT founder, min(first_date) AS first_date, max(last_date) AS last_date, sum(articles) AS articles,
                count(DISTINCT story) AS stories, list_unique(flatten(list(outlets))) AS outlets
            FROM (SELECT DISTINCT ON (founder, article_id) * FROM tile) GROUP BY founder
        ),
        voted AS (
            SELECT *, count(*) OVER (PARTITION BY founder) AS mentions,
                count(*) OVER (PARTITION BY founder, type) * if(type IS NULL, 1, 2) AS votes
            FROM tile
        )
        SELECT DISTINCT ON (founder) event_id, type, core_sentence, mention_id, counts.first_date, counts.last_date,
            mentions, counts.articles, stories, counts.outlets
        FROM voted JOIN counts USING (founder) JOIN names USING (founder)
        ORDER BY founder, votes DESC, merit + 2 * score DESC, mention_id""",
    "event_chains": """
        SELECT DISTINCT ON (founder, number) chain_id, event_id, article_id, round(nullif(score, 0)::DOUBLE, 3)
        FROM tile JOIN names USING (founder) ORDER BY founder, number""",
    "merged_events": "SELECT old_event_id, event_id FROM retired JOIN names USING (founder) ORDER BY founder, 1",
}


class Ledger:
    def __init__(self, database: duckdb.DuckDBPyConnection, collection: Collection) -> None:
        self._database, self._chains = database, int(collection.chain_bounds[-1])
        placed = {
            "article_id": collection.ids,
            "first_chain": collection.chain_bounds[:-1],
            "story": collection.originals,
        }
        database.from_arrow(pa.table(placed)).create("placed")

    def read(self, files: Iterable[tuple[str, AnyPath]]) -> None:
        """Takes in the run's tables and any that linking made before, from files under their tables' names."""
        for table, columns in _COLUMNS.items():
            empty = (RUN_SCHEMAS | SCHEMAS)[table].empty_table().select(columns)
            self._database.from_arrow(empty).project(_KEPT[table]).create(table)
        for table, file in files:
            if table in _COLUMNS:
                self._database.from_arrow(read_table(file, _COLUMNS[table])).project(_KEPT[table]).insert_into(table)

    def earlier_events(self) -> Events:
        events, chains = Events(self._chains), _numbered("event_chains", "chain_id", "number")
        query = f"WITH chains AS {chains} SELECT number, founder, coalesce(score, 0) FROM "
        query += _numbered("chains", "event_id", "founder")
        for batch in self._database.sql(query).to_arrow_reader(CHAINS_PER_FILE):
            events.restore(*map(np.asarray, batch.columns))
        return events

    def tables(self, events: Events) -> Iterator[dict[str, pa.Table]]:
        """The rows of each part. An event lies in one part, with all its chains."""
        self._database.execute("CREATE TABLE linked (number BIGINT, founder BIGINT, score FLOAT)")
        for tile in tiles(self._chains, CHAINS_PER_FILE):
            chains = np.arange(*tile.indices(self._chains))
            rows = pa.table({"number": chains, "founder": events.founders(chains), "score": events.scores[tile]})
            self._database.from_arrow(rows).insert_into("linked")
        mentions = _numbered("mentions", "chain_id", "number")
        old_ids = _numbered("merged_events", "old_event_id", "number")
        self._database.execute(_GATHER.format(mentions=mentions, old_ids=old_ids))
        for tile in tiles(self._chains, CHAINS_PER_FILE):
            yield {table: self._rows(table, {"first": tile.start, "stop": tile.stop}) for table in SCHEMAS}

    def _rows(self, table: str, bounds: dict[str, Any]) -> pa.Table:
        rows = self._database.sql(_TILE + _QUERIES[table], params=bounds).to_arrow_table()
        return pa.table(rows.columns, schema=SCHEMAS[table])


@contextmanager
def open_ledger(scratch: Path, collection: Collection) -> Iterator[Ledger]:
    with duckdb.connect(scratch / "ledger.duckdb", config=DUCKDB | {"memory_limit": "1GB"}) as database:
        database.execute("SET enable_progress_bar = false")
        yield Ledger(database, collection)


def _numbered(table: str, column: str, name: str) -> str:
    """The table, with the number of the chain that a column's ids name."""
    return _NUMBERED.format(table=table, column=column, name=name)
