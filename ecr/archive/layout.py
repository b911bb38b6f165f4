"""The names in an output folder, and how to tell one."""

import json
import re
from collections.abc import Callable
from typing import Any

from ecr.errors import UserError
from ecr.storage.lease import LEASE
from ecr.storage.paths import AnyPath, names_in, read_if_there

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
STAGING = ".ecr-unfinished"
STAGED_MANIFEST = f"{STAGING}/{MANIFEST}"
STAGED_INPUTS = f"{STAGING}/inputs.json"
NOTES = ".ecr-notes"
LINKING = ".ecr-linking"


def part_name(table: str, number: int) -> str:
    return f"{table}/part-{number:06}.parquet"


def parse_part(name: str) -> tuple[str, int] | None:
    """The inverse of `part_name`."""
    match = re.fullmatch(r"(\w+)/part-(\d{6,})\.parquet", name)
    return (match[1], int(match[2])) if match else None


def is_output_folder(folder: AnyPath, exists: Callable[[Any], bool]) -> bool:
    return exists(folder / STAGING) or all(exists(folder / name) for name in (MANIFEST, part_name("rejects", 0)))


def saved_manifest(folder: AnyPath) -> dict[str, Any] | None:
    """The newest manifest, or None if no run has begun. A folder that is not ours is refused."""
    for name in (STAGED_MANIFEST, MANIFEST):
        if (data := read_if_there(folder / name)) is not None:
            try:
                saved = json.loads(data)
                if saved["ecr_version"] and saved["format_version"] <= FORMAT_VERSION:
                    return saved
            except (ValueError, LookupError, TypeError):
                raise not_ours(folder) from None
            raise UserError(f"{folder} has format version {saved['format_version']}; upgrade ecr to go on with it")
    if names_in(folder) - {STAGING, NOTES, LEASE}:
        raise not_ours(folder)
    return None


def not_ours(folder: AnyPath) -> UserError:
    return UserError(f"{folder} holds files that are not from `ecr run`; choose a new or empty folder")
