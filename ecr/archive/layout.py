"""The names in an output folder."""

from pathlib import Path

MANIFEST = "manifest.json"
STAGING = ".ecr-unfinished"


def part_name(table: str, number: int) -> str:
    return f"{table}/part-{number:06}.parquet"


def is_output_folder(folder: Path) -> bool:
    return (folder / STAGING).exists() or all((folder / name).exists() for name in (MANIFEST, part_name("rejects", 0)))
