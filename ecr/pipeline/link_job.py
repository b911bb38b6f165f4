"""The job that links a finished run."""

from functools import partial

from ecr.archive.finished import Run
from ecr.archive.output import Links, OutputFolder
from ecr.linking.folder import link_output
from ecr.pipeline.tasks import ray_on_demand, spread_map
from ecr.storage.claim import claim
from ecr.storage.paths import AnyPath
from ecr.survey.scratch import scratch_for


def link_job(folder: AnyPath, address: str | None, workers: int | None, patience: float) -> Links:
    """`patience` is in seconds."""
    Run(folder)  # Refuses what is not a finished run, before the claim makes a folder of it.
    with claim(folder), scratch_for(str(folder.resolve())) as scratch, ray_on_demand(address) as connect:
        output = OutputFolder(folder, Run(folder).manifest)
        return link_output(output, scratch, partial(spread_map, connect, patience, workers=workers))
