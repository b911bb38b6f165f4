"""Saves a report whole or not at all, and over nothing but an earlier report."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ecr.errors import UserError
from ecr.storage.paths import AnyPath
from ecr.storage.writers import writer_for

_SIGNATURE = b"<!doctype html>\n<!-- ecr report -->\n"
"""How `page.html` starts, in every release."""


def check_destination(path: AnyPath) -> None:
    if isinstance(path, Path) and not path.parent.is_dir():
        raise UserError(f"cannot write {path}: there is no folder {path.parent}")
    if not _is_free_or_ours(path):
        raise UserError(f"{path} exists and is not a report of ecr; move it, or name another file with --output")


def save_report(path: AnyPath, page: bytes) -> None:
    check_destination(path)
    if not isinstance(path, Path):
        return writer_for(path.parent).write(path.name, page, drafts="")
    path = path.resolve()  # A link stays a link.
    try:
        with TemporaryDirectory(prefix=".ecr-report-", dir=path.parent) as drafts:
            writer_for(path.parent).write(path.name, page, Path(drafts).name)
    except PermissionError:
        raise UserError(f"cannot write in {path.parent}; name a file elsewhere with --output") from None


def _is_free_or_ours(path: AnyPath) -> bool:
    if isinstance(path, Path) and not path.is_file():
        return not (path.exists() or path.is_symlink())
    try:
        with path.open("rb") as file:
            return file.read(len(_SIGNATURE)) == _SIGNATURE
    except FileNotFoundError:
        return True
