"""Arrays that grow with the archive, and so are kept on disk."""

from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def scratch_array(count: int, kind: DTypeLike) -> NDArray[Any]:
    """Zeros, in a file that goes with the array. They are written out, since a full disk would kill a later write."""
    size, zeros = max(count, 1) * np.dtype(kind).itemsize, bytes(1 << 20)
    with TemporaryFile() as file:
        for written in range(0, size, len(zeros)):
            file.write(zeros[: size - written])
        file.flush()
        return np.asarray(np.memmap(file, kind, "r+", shape=max(count, 1)))[:count]
