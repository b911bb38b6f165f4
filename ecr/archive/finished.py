"""Finds the files of a finished run."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ecr.archive.layout import MANIFEST, NOTES, STAGED_MANIFEST, STAGING, parse_part, part_name, saved_manifest
from ecr.archive.output import Manifest
from ecr.errors import UserError
from ecr.linking.tables import linked_files
from ecr.storage.paths import AnyPath, names_in, read_if_there


class Part(NamedTuple):
    articles: AnyPath
    mentions: AnyPath | None


class Run:
    def __init__(self, folder: AnyPath) -> None:
        self.folder, self.manifest = folder, _finished_manifest(folder)
        self.linked = linked_files(folder)
        files = set(self.manifest.files)
        self.parts = [
            Part(folder / name, folder / mentions if (mentions := part_name("mentions", part[1])) in files else None)
            for name in self.manifest.files
            if (part := parse_part(name)) and part[0] == "articles"
        ]


def _finished_manifest(folder: AnyPath) -> Manifest:
    names = set() if isinstance(folder, Path) and not folder.is_dir() else names_in(folder)
    has_begun = MANIFEST not in names and names & {STAGING, NOTES}
    if has_begun or (STAGING in names and read_if_there(folder / STAGED_MANIFEST) is not None):
        raise UserError(f"the run in {folder} is unfinished; let it end, or give the same `ecr run` command to resume")
    if not names >= {MANIFEST, "articles"}:
        raise UserError(f"{folder} is not an output folder of `ecr run`")
    try:
        return Manifest.model_validate(saved_manifest(folder))
    except ValidationError:
        raise UserError(f"{folder / MANIFEST} is damaged") from None
