"""Finds the input files."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path

from ecr.archive.formats.catalogue import FORMATS, is_readable
from ecr.archive.layout import is_output_folder
from ecr.errors import UserError


def find_files(inputs: Iterable[str]) -> tuple[list[Path], list[Path]]:
    """The files to read, each once and sorted, and those of folders and patterns that are passed over."""
    found: dict[Path, Path] = {}
    passed_over: set[Path] = set()
    for name in inputs:
        if "://" in name:
            raise UserError(f"{name} is not a local path")
        path = Path(name).expanduser()
        roots = [path] if path.exists() else [Path(match) for match in glob.glob(str(path), recursive=True)]
        if not name or not roots:
            raise UserError(f"no such file or folder: {name}")
        files = [file for root in roots for file in _walk(root) if not _is_our_output(file, path)]
        if not any(map(is_readable, files)):
            raise UserError(f"{name} {'is not a' if path.is_file() else 'holds no'} file of {FORMATS}")
        for file in sorted(files):
            if is_readable(file):
                found.setdefault(file.resolve(), file.absolute())
            else:
                passed_over.add(file.absolute())
    return sorted(found.values()), sorted(passed_over)


def _walk(root: Path) -> Iterator[Path]:
    """Hidden files are no part of an archive."""
    if not root.is_dir():
        yield root
    elif not any(root.resolve() == parent.resolve() for parent in root.parents if root.is_symlink()):
        yield from (file for path in root.iterdir() if not path.name.startswith(".") for file in _walk(path))


def _is_our_output(file: Path, given: Path) -> bool:
    """Whether a run wrote the file. One that is asked for by naming a place inside that run's folder is input."""
    return any(is_output_folder(folder, Path.exists) and folder not in given.parents for folder in file.parents[:2])
