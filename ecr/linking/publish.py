"""Replaces the event tables. The new ones are staged whole first, so the change can be finished after any kill."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ecr.archive.layout import LINKING, part_name
from ecr.archive.output import Links, OutputFolder
from ecr.archive.tables import parquet_bytes
from ecr.linking.tables import SCHEMAS
from ecr.storage.paths import names_in, read_if_there
from ecr.storage.writers import writer_for

_READY = f"{LINKING}/ready.json"


def publish(output: OutputFolder, parts: Iterable[dict[str, pa.Table]], linker: str) -> None:
    """The first part has all tables, so that each has a schema."""
    writer, files, counts = writer_for(output.path), list[str](), Counter[str]()
    for table in SCHEMAS:
        _remove(output, f"{LINKING}/{table}")
    for number, tables in enumerate(parts):
        written = {part_name(table, number): rows for table, rows in tables.items() if len(rows) or not number}
        writer.write_all({f"{LINKING}/{name}": parquet_bytes(rows) for name, rows in written.items()}, LINKING)
        files += written
        counts.update({table: len(rows) for table, rows in tables.items()})
        counts.update(events_in_several_stories=len(tables["events"].filter(pc.field("stories") > 1)))
    links = Links(parts=output.manifest.parts, files=files, linker=linker, counts=counts)
    writer.write(_READY, links.model_dump_json().encode(), LINKING)
    finish_publishing(output)


def finish_publishing(output: OutputFolder) -> None:
    """All old tables go before any new one comes, and meanwhile the manifest lists none."""
    if not (ready := read_if_there(output.path / _READY)):
        return
    folder, writer, links = output.path, writer_for(output.path), Links.model_validate_json(ready)
    output.record_links(None)
    if isinstance(folder, Path):  # A table comes and goes in one step.
        staged = [table for table in SCHEMAS if (folder / LINKING / table).exists()]
        for table in names_in(folder).intersection(staged):
            _remove(output, f"{LINKING}/old-{table}")
            (folder / table).rename(folder / LINKING / f"old-{table}")
        for table in staged:
            (folder / LINKING / table).rename(folder / table)
    else:
        for table in SCHEMAS:
            _remove(output, table)
        for name in links.files:
            writer.write(name, (folder / f"{LINKING}/{name}").read_bytes(), LINKING)
    output.record_links(links)
    writer.remove(_READY)
    clean_up(output)


def clean_up(output: OutputFolder) -> None:
    for name in (*(f"{LINKING}/{table}" for table in SCHEMAS), LINKING):
        _remove(output, name)


def _remove(output: OutputFolder, name: str) -> None:
    with suppress(FileNotFoundError):
        writer_for(output.path).remove_folder(name)
