"""Resolves a small job's shards in the driver, which is done before Ray's workers could have started."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ecr.archive.output import Results
from ecr.cluster import usable_cpus
from ecr.pipeline.actors import Assignment
from ecr.pipeline.plan import Devices
from ecr.pipeline.quarantine import surviving_lack_of_memory
from ecr.pipeline.shards import Shard
from ecr.pipeline.work import unwrap, wrap


def results_in_process(assignment: Assignment, shards: Iterable[Shard]) -> Iterator[Results]:
    """Ends early if memory runs out, since only the pools can find the article that is to blame."""
    with surviving_lack_of_memory():
        engine = assignment.load_engine(None, Devices(usable_cpus(), gpus=0, nodes=1).threads_each(1))
        for shard in shards:
            work = replace(assignment.start(wrap(shard)), engine=str(engine), began=time.time())
            batches = engine.score(engine.encode(engine.extract([record.document for record in work.records])))
            yield unwrap(assignment.finish(replace(work, state=list(batches))))
