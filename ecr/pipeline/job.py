"""The main job: an archive in, tables out."""

import logging
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from ecr.archive.files import find_files
from ecr.archive.options import ReadOptions
from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.stream import Archive, Entry
from ecr.choices import Pools, Precision
from ecr.cluster import ray_session
from ecr.errors import UserError
from ecr.models.folder import ModelFiles, read_model
from ecr.pipeline.plan import Devices, plan_pools
from ecr.pipeline.progress import Progress
from ecr.ragged import under_budget
from ecr.storage.claim import claim

log = logging.getLogger(__name__)

_CPU_SHARD, _GPU_SHARD = 64_000, 2_000_000  # In characters.
_PUBLISH_SECONDS = 20
_PUBLISH_BYTES = 128 << 20


@dataclass(frozen=True)
class Job:
    inputs: Sequence[str]
    output: Path
    model: str
    reading: ReadOptions
    precision: Precision | None
    limit: int | None
    workers: int | None
    pools: Pools
    address: str | None


def run_job(job: Job, progress: Progress) -> Manifest:
    """Does what the output folder does not hold yet."""
    files, passed_over = find_files(job.inputs)
    model = read_model(job.model)
    Archive(files, job.reading).check_layout()
    settings = {"model_fingerprint": model.fingerprint, "precision": job.precision, **job.reading.model_dump()}
    with claim(job.output):
        output = OutputFolder(job.output, Manifest(model=job.model, settings=settings))
        manifest = output.manifest
        archive = Archive(_earlier_first(files, manifest, job.output), job.reading)
        has_more = _check_unchanged(archive, manifest, job, progress)
        manifest.inputs, manifest.passed_over = list(map(str, archive.files)), list(map(str, passed_over))
        if has_more:
            with ray_session(job.address, share_home=False):  # Workers are sent all that they need.
                output.begin()
                _publish(_results(job, archive, model, manifest.counts["read"]), output, progress)
        else:
            output.begin()
        output.finish()
    return manifest


def _earlier_first(files: Sequence[Path], manifest: Manifest, output: Path) -> list[Path]:
    """Files that are new to a resumed run are read after those that it knew."""
    given = {file.resolve(): file for file in files}
    earlier = [Path(name) for name in manifest.inputs] if manifest.counts["read"] else []
    for file in earlier:
        if not given.pop(file.resolve(), None):
            raise UserError(f"{output} was begun with the input {file}; give that too, or choose another folder")
    return [*earlier, *given.values()]


def _check_unchanged(archive: Archive, manifest: Manifest, job: Job, progress: Progress) -> bool:
    """Reads past what is done, and says whether there is more to do."""
    entries, done = archive.entries(), manifest.counts["read"]
    if done:
        log.info("%s already holds %s records; checking them against the input", job.output, f"{done:,}")
        last = deque(islice(entries, done), maxlen=1)
        if not last or last[0].digest != manifest.input_digest:
            raise UserError(f"the input has changed since {job.output} was begun; choose another folder")
        progress.resume(done, last[0].share_read)
    return (job.limit is None or done < job.limit) and next(entries, None) is not None


def _shards(archive: Archive, done: int, limit: int | None, size: int) -> Iterator[list[Entry]]:
    return under_budget(islice(archive.entries(), done, limit), lambda entry: entry.size, size)


def _results(job: Job, archive: Archive, model: ModelFiles, done: int) -> Iterator[Results]:
    from ecr.pipeline.shards import stream_results  # Slow to import, so it comes after the checks.

    devices = Devices.of_cluster()
    shards = partial(_shards, archive, done, job.limit, _GPU_SHARD if devices.gpus else _CPU_SHARD)
    workers = job.workers or devices.most_workers
    if workers > devices.most_workers:
        log.info("There is room for %d workers, not %d", devices.most_workers, workers)
    elif not (job.workers or done):  # A small input is not worth starting every worker.
        workers = sum(1 for _ in islice(shards(), workers))
    pools = plan_pools(devices, workers, job.pools)
    log.info("Starting actors (%s)", "; ".join(map(str, pools)))
    return stream_results(shards, model, pools, job.precision)


def _publish(results: Iterable[Results], output: OutputFolder, progress: Progress) -> None:
    waiting: list[Results] = []
    size, since = 0, time.monotonic()
    for result in results:
        waiting.append(result)
        size += sum(table.nbytes for table in result.tables.values())
        progress.advance(result)
        if size >= _PUBLISH_BYTES or time.monotonic() - since >= _PUBLISH_SECONDS:
            output.publish(waiting)
            waiting, size, since = [], 0, time.monotonic()
    if waiting:
        output.publish(waiting)
