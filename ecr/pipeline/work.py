"""What passes between the stages."""

import pickle
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ecr.archive.records import Record
from ecr.errors import UserError


@dataclass(frozen=True)
class Work:
    """Some records on their way through the stages."""

    records: list[Record]
    number: int | None = None
    """Tells it from all other work of its job."""
    context: Any = None
    """The caller's own, passed on untouched."""
    state: Any = None
    """The last stage's results. In the end, `Resolved` batches, and a BadRecord in the place of each that failed."""
    is_resolved: bool = False
    engine: str = ""
    began: float = 0.0


def wrap(value: object) -> pa.Table:
    """A block of one row, so that Ray never splits what belongs together. It passes only between our own stages."""
    data = pa.py_buffer(pickle.dumps(value))
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    return pa.table({"value": pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, data])})


def unwrap(block: pa.Table) -> Any:
    """A UserError travels as a block too, since Ray would bury its message."""
    if isinstance(value := pickle.loads(block["value"][0].as_buffer()), UserError):
        raise value
    return value
