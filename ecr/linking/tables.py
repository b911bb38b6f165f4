"""The tables that linking adds to an output folder."""

import pyarrow as pa

from ecr.archive.layout import saved_manifest
from ecr.storage.paths import AnyPath

SCHEMAS = {
    "events": pa.schema(
        [
            ("event_id", pa.string()),
            ("type", pa.string()),
            ("core_sentence", pa.string()),
            ("mention_id", pa.string()),
            ("first_date", pa.date32()),
            ("last_date", pa.date32()),
            *((name, pa.int64()) for name in ("mentions", "articles", "stories", "outlets")),
        ]
    ),
    "event_chains": pa.schema(
        [("chain_id", pa.string()), ("event_id", pa.string()), ("article_id", pa.string()), ("score", pa.float64())]
    ),
    "merged_events": pa.schema([("old_event_id", pa.string()), ("event_id", pa.string())]),
}


def linked_files(folder: AnyPath) -> dict[str, list[AnyPath]] | None:
    """Each table's files, or None if the folder is not linked or its run has gone on since."""
    manifest = saved_manifest(folder) or {}
    if not (links := manifest.get("links")) or links["parts"] != manifest["parts"]:
        return None
    return {table: [folder / name for name in links["files"] if name.startswith(f"{table}/")] for table in SCHEMAS}
