"""Divides a cluster's devices among the stages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ecr.choices import Pools
from ecr.errors import UserError

_STAGE_SHARES = {"extract": 0.8, "encode": 0.14, "score": 0.06}
STAGES = tuple(_STAGE_SHARES)
_SEPARATE_FROM = 16  # With fewer workers, rounding each pool to whole devices would leave too many idle.
_MOST_THREADS = 8
_LARGE_GPUS = {"A100", "B200", "B300", "GB200", "GB300", "GH200", "H100", "H200", "L40", "L40S"}  # As Ray names them.


@dataclass(frozen=True)
class Devices:
    cpus: int
    gpus: int
    nodes: int
    actors_per_gpu: int = 1

    @classmethod
    def of_cluster(cls) -> Self:
        import ray

        total = ray.cluster_resources()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        sharers = min((actors_per_gpu(node) for node in nodes if node.get("GPU")), default=1)
        return cls(int(total.get("CPU", 0)), int(total.get("GPU", 0)), len(nodes), sharers)

    @property
    def most_workers(self) -> int:
        """On several nodes, one CPU is left for reading and writing."""
        if not self.cpus + self.gpus:
            raise UserError("the Ray cluster has no CPUs or GPUs yet")
        return self.gpus or max(self.cpus - (self.nodes > 1), 1)

    def threads_each(self, workers: int) -> int:
        return max(1, min(self.cpus // workers, _MOST_THREADS)) if self.nodes == 1 else 1


def actors_per_gpu(node: Mapping[str, float]) -> int:
    """One process cannot prepare text as fast as a GPU reads it. A power of two, so that Ray's fractions are exact."""
    most = 8 if any(f"accelerator_type:{name}" in node for name in _LARGE_GPUS) else 2
    return max(count for count in (1, 2, 4, 8) if count <= max(1, min(most, node.get("CPU", 0) / node["GPU"])))


@dataclass(frozen=True)
class Pool:
    stages: tuple[str, ...]
    size: int
    cpus: float
    gpus: float
    threads: int

    @property
    def is_first(self) -> bool:
        return "extract" in self.stages

    @property
    def is_last(self) -> bool:
        return "score" in self.stages

    def __str__(self) -> str:
        return f"{'+'.join(self.stages)}: {self.size} x " + (
            f"{self.gpus:g} GPU" if self.gpus else f"{self.threads} CPU"
        )


def plan_pools(devices: Devices, workers: int | None = None, pools: Pools = "auto") -> list[Pool]:
    """A worker is a GPU if there are any, or else a CPU. The plan never asks for more than there is."""
    if not devices.cpus + devices.gpus:
        return []
    workers = min(workers or devices.most_workers, devices.most_workers)
    places = workers * devices.actors_per_gpu
    sizes = {STAGES: places}
    if pools == "separate" or (pools == "auto" and workers >= _SEPARATE_FROM):
        first, *later = STAGES
        rest: dict[tuple[str, ...], int] = {(stage,): max(1, round(places * _STAGE_SHARES[stage])) for stage in later}
        sizes = {(first,): max(1, places - sum(rest.values())), **rest}
    actors = sum(sizes.values())
    share = 1.0 if actors <= places else 0.5 if actors <= 2 * places else 0.25
    # CPUs are reserved only to spread actors over nodes. On one node, that could only starve the other operators.
    cpus = share if devices.nodes > 1 and devices.cpus > 1 and not devices.gpus else 0
    gpus = share / devices.actors_per_gpu if devices.gpus else 0
    return [Pool(stages, size, cpus, gpus, devices.threads_each(actors)) for stages, size in sizes.items()]
