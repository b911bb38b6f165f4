"""Brings an output folder and its input into step: what is already done, what is new, and what must not differ."""

import hashlib
import logging
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from ecr.archive.layout import FORMAT_VERSION
from ecr.archive.output import Manifest, OutputFolder
from ecr.archive.stream import Archive
from ecr.errors import UserError
from ecr.storage.paths import AnyPath, locate
from ecr.storage.writers import explaining_full_disk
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
    findings = Findings(segments.read(limit and max(limit, seen)), scratch)
    if seen and manifest.input_digest != (digest_of_format_1(archive, seen) if is_format_1 else findings.digest(seen)):
        culprit = f" (see {segments.touched_file})" if segments.touched_file else ""
        raise UserError(f"the input has changed since {output.path} was begun{culprit}; choose another folder")
    if is_format_1 or findings.records != seen:
        manifest.settled = done - manifest.counts["rejected"]
    manifest.format_version, manifest.surveyed = FORMAT_VERSION, findings.records
    manifest.input_digest = findings.digest(findings.records)
    return findings


def settled_articles(output: OutputFolder) -> Iterator[tuple[str, str | None]]:
    """Not all that are published: with those of a killed job, the same input could get other originals."""
    tables = output.read_columns("articles", ["article_id", "duplicate_of"])
    rows = (row for table in tables for row in zip(*table.to_pydict().values(), strict=True))
    return islice(rows, output.manifest.settled)


@contextmanager
def scratch_for(output: str | None = None) -> Iterator[Path]:
    """A temporary folder, in place of any that a killed job on the same output left."""
    prefix = f"ecr-{hashlib.sha256(ascii(output or uuid.uuid4()).encode()).hexdigest()[:12]}-"
    for stale in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        shutil.rmtree(stale, ignore_errors=True)
    with explaining_full_disk(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix=prefix) as folder:
        yield Path(folder)
