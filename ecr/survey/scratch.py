"""The temporary folder that holds the survey's databases."""

import errno
import hashlib
import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ecr.errors import UserError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def scratch_for(output: str | None = None) -> Iterator[Path]:
    """It takes the place of any that a killed job on the same output left."""
    prefix = f"ecr-{hashlib.sha256(ascii(output or uuid.uuid4()).encode()).hexdigest()[:12]}-"
    for stale in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        shutil.rmtree(stale, ignore_errors=True)
    try:
        with tempfile.TemporaryDirectory(prefix=prefix) as folder:
            yield Path(folder)
    except (OSError, sqlite3.OperationalError, duckdb.OperationalError) as error:
        if isinstance(error, OSError) and (error.filename or error.errno not in _NO_ROOM):
            raise  # It names its own place.
        advice = "if its disk is full, make room or set TMPDIR, and run the same command again to resume"
        raise UserError(f"cannot work in {tempfile.gettempdir()} ({error}); {advice}") from None
    except RuntimeError as error:
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):  # DuckDB's spelling of Ctrl-C.
            raise KeyboardInterrupt from None
        raise
