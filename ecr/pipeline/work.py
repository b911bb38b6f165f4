"""What passes between the stages."""

import pickle
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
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
    apart: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        """Arrow's finished buffers, such as Parquet files, come out again with no copy."""
        if is_finished := (view := buffer.raw()).readonly and isinstance(view.obj, pa.Buffer):
            apart.append(view)
        return not is_finished

    data = pickle.dumps(value, 5, buffer_callback=stays_inside)
    return pa.table({"value": pa.array([[data, *apart]], pa.list_(pa.large_binary()))})


def unwrap(block: pa.Table) -> Any:
    """A UserError travels as a block too, since Ray would bury its message."""
    items = block["value"][0].values  # Taking an item itself would copy it.
    _, offsets, content = items.buffers()
    bounds = np.frombuffer(offsets, np.int64)[items.offset :][: len(items) + 1].tolist()
    data, *apart = (content[start:stop] for start, stop in pairwise(bounds))
    if isinstance(value := pickle.loads(data, buffers=apart), UserError):
        raise value
    return value
