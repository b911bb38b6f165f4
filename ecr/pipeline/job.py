"""The main job: an archive in, tables out."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ecr.archive.files import find_files
from ecr.archive.layout import saved_manifest
from ecr.archive.options import ReadOptions
from ecr.archive.output import Manifest, OutputFolder
from ecr.archive.stream import Archive
from ecr.choices import Pools, Precision
from ecr.cluster import has_cluster
from ecr.linking.kept_linker import keep_linker
from ecr.linking.linker import linker_for
from ecr.models.folder import ModelFiles, earlier_weights, read_model
from ecr.pipeline.intake import earlier_first, settled_articles, survey_input
from ecr.pipeline.progress import Progress, ambiguous_dates_line
from ecr.pipeline.publisher import publish
from ecr.pipeline.tasks import ray_on_demand, spread_map
from ecr.storage.claim import claim
from ecr.storage.paths import AnyPath
from ecr.survey.roster import Roster
from ecr.survey.scratch import scratch_for
from ecr.survey.segments import Segments

log = logging.getLogger(__name__)

_CPU_SHARD, _GPU_SHARD, _SMALLEST_SHARD = 64_000, 2_000_000, 8000  # In characters.
_WORTH_A_WORKER, _WORTH_RAY = 64_000, 250_000
_RECORD_EFFORT = 100
_FEWEST_SHARDS, _FEWEST_PARTS = 16, 8


@dataclass(frozen=True)
class Job:
    inputs: Sequence[str]
    output: AnyPath
    model: str = "fast"
    types: Path | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    precision: Precision | None = None
    keep_duplicates: bool = False
    omit_text: bool = False
    link: bool = False
    limit: int | None = None
    workers: int | None = None
    pools: Pools = "auto"
    address: str | None = None
    patience: float = 1200
    """In seconds."""

    def settings(self, model: ModelFiles) -> dict[str, Any]:
        """All that changes the results."""
        choices = {"precision": self.precision, "keep_duplicates": self.keep_duplicates, "omit_text": self.omit_text}
        return {"model_fingerprint": model.fingerprint, **choices, **self.reading.model_dump()}

    def workers_for(self, size: int) -> int:
        """A small input is not worth starting every worker."""
        return self.workers or max(math.ceil(size / _WORTH_A_WORKER), 1)

    def needs_ray(self, tally: Counter[str]) -> bool:
        """`tally` is the roster's, of the records that are left."""
        is_asked_for = self.workers or self.pools != "auto" or has_cluster(self.address)
        return bool(is_asked_for) or _effort(tally) > _WORTH_RAY


def run_job(job: Job, progress: Progress) -> Manifest:
    """Does what the output folder does not hold yet."""
    files, passed_over = find_files(job.inputs)
    model = read_model(job.model, job.types)
    Archive(files, job.reading).check_layout()
    with claim(job.output), scratch_for(str(job.output.resolve())) as scratch, ray_on_demand(job.address) as connect:
        model = as_begun(model, job)
        output = OutputFolder(job.output, Manifest(model=job.model, settings=job.settings(model)))
        manifest = output.manifest
        archive = Archive(earlier_first(files, manifest, job.output), job.reading)
        segments = Segments(archive, not job.keep_duplicates, output, partial(spread_map, connect, job.patience))
        findings = survey_input(archive, segments, output, job.limit, scratch)
        manifest.inputs, manifest.passed_over = list(map(str, archive.files)), list(map(str, passed_over))
        output.begin()
        keep_linker(output, job.model)
        if manifest.counts["read"] < (stop := min(job.limit or findings.records, findings.records)):
            with closing(Roster(archive, scratch)) as roster:
                roster.settle(settled_articles(output))
                roster.draw_up(findings)
                for line in ambiguous_dates_line(roster.files_with_ambiguous_dates()):
                    log.warning(line)
                _process(job, model, archive, roster, output, progress, stop, connect)
        output.finish()
        if job.link:
            from ecr.linking.folder import link_output

            link_output(output, scratch, partial(spread_map, connect, job.patience, workers=job.workers))
    return manifest


def as_begun(model: ModelFiles, job: Job) -> ModelFiles:
    """A run that began with a shipped model goes on with the same weights, also when a release has newer ones."""
    fingerprint = (saved_manifest(job.output) or {}).get("settings", {}).get("model_fingerprint")
    for folder in earlier_weights(job.model) if fingerprint not in (None, model.fingerprint) else ():
        if (earlier := read_model(folder, job.types)).fingerprint == fingerprint:
            log.info("Going on with %s, with which the run began", folder.name)
            return earlier
    return model


def _process(
    job: Job,
    model: ModelFiles,
    archive: Archive,
    roster: Roster,
    output: OutputFolder,
    progress: Progress,
    stop: int,
    connect: Callable[[], object],
) -> None:
    from ecr.pipeline.actors import Assignment  # These are slow to import, so they come after the checks.
    from ecr.pipeline.lone_worker import results_of_lone_worker
    from ecr.pipeline.quarantine import unless_all_fail
    from ecr.pipeline.shards import cut_shards, finish_shard, start_shard
    from ecr.pipeline.supervisor import Supervisor

    basis = linker_for(job.model).basis_for(model.card.weights_sha256)
    finish = partial(finish_shard, job.omit_text, job.keep_duplicates, basis)
    assignment = Assignment(model, job.precision, partial(start_shard, archive.fields), finish)
    left = roster.tally(done := output.manifest.counts["read"], stop)
    part_records = left["read"] / _FEWEST_PARTS

    if not job.needs_ray(left):
        progress.begin(done, left, lambda: "one worker, without Ray")
        shards = cut_shards(archive, roster, done, stop, lambda _: _CPU_SHARD)
        with closing(results_of_lone_worker(assignment, shards, job.patience)) as resolved:
            publish(output, part_records, progress.following(resolved))
        if output.manifest.counts["read"] == stop:
            return

    connect()
    supervisor = Supervisor(assignment.shared(), job.workers_for(left["size"]), job.pools, job.patience)

    def shard_size(uncut: int) -> int:
        """Shards shrink towards the end, so that the workers finish together."""
        share = min(1 / _FEWEST_SHARDS, uncut / left["read"] / max(2 * supervisor.size, 1))
        fair = max(int(share * _effort(left)), _SMALLEST_SHARD)
        return min(fair, _GPU_SHARD if supervisor.devices.gpus else _CPU_SHARD)

    progress.begin(done, left, supervisor.actors)
    shards = cut_shards(archive, roster, output.manifest.counts["read"], stop, shard_size)
    with closing(supervisor.results(shards)) as results:
        publish(output, part_records, progress.following(unless_all_fail(results)))


def _effort(tally: Counter[str]) -> int:
    return tally["size"] + _RECORD_EFFORT * tally["read"]
