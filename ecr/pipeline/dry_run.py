"""What a job would do on a new output folder. Nothing is written, and no model runs."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial

from ecr.archive.files import find_files
from ecr.archive.stream import Archive
from ecr.models.folder import read_model
from ecr.pipeline.job import Job
from ecr.pipeline.plan import Devices, plan_pools
from ecr.pipeline.progress import ambiguous_dates_line, counted, outcomes, passed_over_line
from ecr.pipeline.tasks import ray_on_demand, spread_map
from ecr.survey.findings import Findings
from ecr.survey.roster import Roster
from ecr.survey.scratch import scratch_for
from ecr.survey.segments import Segments


def describe_job(job: Job) -> str:
    files, passed_over = find_files(job.inputs)
    read_model(job.model, job.types)
    archive = Archive(files, job.reading)
    fields = ", ".join(
        f"{field} from {' or '.join(map(repr, names))}" for field, names in archive.check_layout().items()
    )
    with scratch_for() as scratch, ray_on_demand(job.address) as connect, closing(Roster(archive, scratch)) as roster:
        segments = Segments(archive, not job.keep_duplicates, None, partial(spread_map, connect, job.patience))
        findings = Findings(segments.read(job.limit), scratch)
        roster.draw_up(findings)
        tally = roster.tally(0, findings.records)
        plan = _plan(job, tally, connect)
    return "\n".join(
        [
            f"Would read {counted(len(files), 'file')}, starting with {str(files[0])!r}.",
            *passed_over_line(list(map(str, passed_over))),
            f"Fields of the first record: {fields or 'none'}.",
            f"Would read {counted(tally['read'], 'record')}: {outcomes(tally)}.",
            *ambiguous_dates_line(roster.files_with_ambiguous_dates()),
            f"The model would read about {tally['size']:,} characters.",
            *plan,
        ]
    )


def _plan(job: Job, tally: Counter[str], connect: Callable[[], object]) -> list[str]:
    if not job.needs_ray(tally):
        return ["Would resolve so few with one worker, without Ray."]
    connect()
    devices = Devices.of_cluster()
    pools = plan_pools(devices, job.workers_for(tally["size"]), job.pools)
    return [
        f"The cluster has {devices.cpus} CPUs and {devices.gpus} GPUs.",
        f"Would start actors ({'; '.join(map(str, pools)) or 'once a node joins'}).",
    ]
