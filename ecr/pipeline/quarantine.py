"""Finds the article that kills a worker, so that the job can reject it and go on.

A worker signs for its work in Ray's key-value store, and signs off when it is done. If Ray hands it work that is still
signed for, another worker died on it, and it takes the articles one at a time, signing for each.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from ray.experimental import internal_kv

from ecr.archive.output import Results
from ecr.document import Document
from ecr.errors import BadRecord, UserError
from ecr.inference.resolved import Resolved

_DEATHS_ALONE = 2  # One could be a preemption.
_MOST_IN_A_ROW = 4
_MOST_HELD = 100


@dataclass(frozen=True)
class Quarantine:
    key: str = field(default_factory=lambda: f"ecr/{uuid.uuid4()}")

    def deaths(self, name: str) -> int:
        return int(internal_kv._internal_kv_get(f"{self.key}/{name}") or 0)

    @contextmanager
    def signed_for(self, name: str) -> Iterator[int]:
        """Yields how many workers have died on it."""
        deaths = self.deaths(name)
        internal_kv._internal_kv_put(f"{self.key}/{name}", str(deaths + 1))
        try:
            yield deaths
        finally:
            internal_kv._internal_kv_del(f"{self.key}/{name}")

    def one_by_one(
        self, resolve: Callable[[Document], Resolved], documents: Sequence[Document]
    ) -> list[Resolved | BadRecord]:
        outcomes: list[Resolved | BadRecord] = []
        for document in documents:
            outcomes.append(
                BadRecord(f"the article exhausts memory or kills its worker, even alone (id {document.id})")
            )
            if self.deaths(document.id) < _DEATHS_ALONE:
                with self.signed_for(document.id), surviving_lack_of_memory():
                    outcomes[-1] = resolve(document)
            if sum(isinstance(outcome, BadRecord) for outcome in outcomes[-_MOST_IN_A_ROW:]) == _MOST_IN_A_ROW:
                raise _machine_at_fault()
        return outcomes

    def clear(self) -> None:
        internal_kv._internal_kv_del(f"{self.key}/", del_by_prefix=True)


def unless_all_fail(results: Iterable[Results | None]) -> Iterator[Results | None]:
    """Holds back shards in which every article failed, until one that succeeds shows that the machine is sound."""
    held: list[Results] = []
    for result in results:
        if result and not result.tally["processed"] and (result.tally["fatal"] or 0 < len(held) < _MOST_HELD):
            held.append(result)
            if sum(shard.tally["fatal"] for shard in held) >= _MOST_IN_A_ROW:
                raise _machine_at_fault()
        elif result:
            yield from [*held, result]
            held = []
        else:
            yield None
    yield from held


def _machine_at_fault() -> UserError:
    return UserError("workers fail on one article after another; fewer --workers need less memory")


@contextmanager
def surviving_lack_of_memory() -> Iterator[None]:
    """Torch reports it as a RuntimeError, on any device."""
    try:
        with suppress(MemoryError):
            yield
    except RuntimeError as error:
        if "out of memory" not in str(error) and "allocate memory" not in str(error):
            raise
