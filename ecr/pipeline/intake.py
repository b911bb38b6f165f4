"""Brings an output folder and its input into step: what is already done, what is new, and what must not differ."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ecr.archive.layout import FORMAT_VERSION
from ecr.archive.output import Manifest, OutputFolder
from ecr.archive.stream import Archive
from ecr.errors import UserError
from ecr.storage.paths import AnyPath, locate
from ecr.survey.findings import Findings, digest_of_format_1
from ecr.survey.segments import Segments

log = logging.getLogger(__name__)


def earlier_first(files: Sequence[AnyPath], manifest: Manifest, output: AnyPath) -> list[AnyPath]:
    """Files that are new to a resumed run are read after those that it knew."""
    given = {file.resolve(): file for file in files}
    earlier = []
    for name in manifest.inputs if manifest.counts["read"] else ():
        if not (file := given.pop(locate(name).resolve(), None)):
            raise UserError(f"{output} was begun with the input {name}; give that too, or choose another folder")
        earlier.append(Path(name) if isinstance(file, Path) else file)
    return [*earlier, *given.values()]


def survey_input(
    archive: Archive, segments: Segments, output: OutputFolder, limit: int | None, scratch: Path
) -> Findings:
    """Refuses an input that does not begin with the records that the run has seen, and notes those that it has now."""
    manifest, done = output.manifest, output.manifest.counts["read"]
    is_format_1 = manifest.format_version == 1
    seen = done if is_format_1 or not done else manifest.surveyed
    if done:
        log.info("%s already holds %s records; checking them against the input", output.path, f"{done:,}")
    findings = Findings(segments.read(limit := limit and max(limit, seen)), scratch)
    if seen and is_format_1 and manifest.input_digest != digest_of_format_1(archive, seen):
        raise _changed(output, ", or this release reads one of its files otherwise")
    if seen and not is_format_1 and manifest.input_digest != findings.digest(seen):
        raise _changed(output, f" (see {segments.touched_file})" if segments.touched_file else "")
    if seen and (file := findings.file_of(seen)) is not None and file < manifest.surveyed_files:
        raise _changed(output, f" ({archive.name_of(file)} has grown, and new records need a new file)")
    whole_files = findings.file_of(limit - 1) if limit == findings.records and limit else len(archive.files)
    manifest.surveyed_files = max(whole_files or 0, manifest.surveyed_files if seen else 0)
    if is_format_1 or findings.records != seen:
        manifest.settled = done - manifest.counts["rejected"]
    manifest.format_version, manifest.surveyed = FORMAT_VERSION, findings.records
    manifest.input_digest = findings.digest(findings.records)
    return findings


def _changed(output: OutputFolder, detail: str) -> UserError:
    return UserError(f"the input has changed since {output.path} was begun{detail}; choose another folder")


def settled_articles(output: OutputFolder) -> Iterator[tuple[str, str | None]]:
    """Not all that are published: with those of a killed job, the same input could get other originals."""
    tables = output.read_columns("articles", ["article_id", "duplicate_of"])
    rows = (row for table in tables for row in zip(*table.to_pydict().values(), strict=True))
    return islice(rows, output.manifest.settled)
