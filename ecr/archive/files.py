"""Finds the input files."""

import logging
import os
from collections.abc import Callable, Iterable
from functools import cache
from operator import attrgetter
from pathlib import Path

from ecr.archive.formats.catalogue import FORMATS, check_installed, is_readable
from ecr.archive.formats.strays import split_strays
from ecr.archive.layout import is_output_folder
from ecr.errors import UserError
from ecr.storage.paths import AnyPath, locate
from ecr.storage.s3 import S3Path
from ecr.storage.search import local_files, s3_files

log = logging.getLogger(__name__)

_PARTS = attrgetter("parts")


def find_files(inputs: Iterable[str]) -> tuple[list[AnyPath], list[AnyPath]]:
    """The files to read, each once and sorted, and those of folders and patterns that are passed over."""
    found: dict[str, AnyPath] = {}
    passed_over: set[AnyPath] = set()
    real_folder = cache(os.path.realpath)
    for name in inputs:
        files = _files_of(name)
        closed = {file for file in files if isinstance(file, Path) and not _opens(file)}
        is_file = len(files) == 1 and not closed and files[0].resolve() == locate(name).resolve()
        wanted = [file for file in files if file not in closed and is_readable(file)]
        wanted = wanted if is_file else split_strays(wanted)[0]
        if closed:
            problem = f"{min(closed)} cannot be read: it is a broken link, is not a plain file, or lacks permission"
            if not wanted:
                raise UserError(problem)
            log.warning("%s. Passing over %d such in %s", problem, len(closed), name)
        if not wanted:
            raise UserError(f"{name} {'is not a' if is_file else 'holds no'} file of {FORMATS}")
        for file in sorted(wanted, key=_PARTS):
            found.setdefault(_real_name(file, real_folder), file)
        passed_over |= set(files).difference(wanted)
    check_installed(found.values())
    return sorted(found.values(), key=_PARTS), sorted(passed_over.difference(found.values()), key=_PARTS)


def _files_of(name: str) -> list[AnyPath]:
    path = locate(name)
    if isinstance(path, S3Path):
        objects, listed = s3_files(path)
        if objects:
            there = {place for file in listed for place in (file, file.parent)}
            return _without_our_output(objects, path, there.__contains__)
    elif name and ((files := local_files(path)) or path.exists()):
        return _without_our_output(files, path.absolute(), os.path.exists)
    raise UserError(f"no such file or folder: {name}")


def _without_our_output(files: Iterable[AnyPath], given: AnyPath, exists: Callable[..., bool]) -> list[AnyPath]:
    """A file that a run wrote is input only if it is asked for by naming a place inside that run's folder."""

    @cache
    def is_ours(folder: AnyPath) -> bool:
        is_named = folder != given and given.parts[: len(folder.parts)] == folder.parts
        return not is_named and is_output_folder(folder, exists)

    return [file for file in files if not (is_ours(folder := file.parent) or is_ours(folder.parent))]


def _opens(file: Path) -> bool:
    return os.path.isfile(file) and os.access(file, os.R_OK)


def _real_name(file: AnyPath, real_folder: Callable[[str], str]) -> str:
    """As `resolve`, but with one look at each folder."""
    if isinstance(file, S3Path) or os.path.islink(file):
        return str(file.resolve())
    folder, name = os.path.split(file)
    return os.path.join(real_folder(folder), name)
