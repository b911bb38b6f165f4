"""The files that a file's name, a folder or a pattern stands for. Hidden ones count only if they are named."""

import glob
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from ecr.storage.s3 import S3Path


def local_files(path: Path) -> list[Path]:
    """Links are followed, but no folder is entered twice. One that cannot be listed comes back as if it were a file."""
    seen: set[tuple[int, int]] = set()
    roots = [path] if os.path.lexists(path) else sorted({*_expand(Path(), path.parts)})
    files = (file for root in roots if root == path or not _leads_up(root) for file in _walk(root, seen))
    return list(dict.fromkeys(file.absolute() for file in files if not os.path.isdir(file) or _is_closed(file)))


def s3_files(path: S3Path) -> tuple[list[S3Path], list[S3Path]]:
    """The objects, and all that were listed on the way."""
    try:
        if path.key:
            return [S3Path(path.bucket, path.key, path.stat())], []
    except (FileNotFoundError, PermissionError):  # It may be a prefix. If not, the listing says more.
        pass
    pattern = path.parts[1:]
    if listed := list(path.walk()):
        pattern = tuple(map(glob.escape, pattern))
    elif glob.has_magic(path.key):
        listed = list(S3Path(path.bucket, "").walk("".join(takewhile(lambda letter: letter not in "*?[", path.key))))
    return [file for file in listed if _matches(file.parts[1:], pattern)], listed


def _walk(root: Path, seen: set[tuple[int, int]]) -> Iterator[Path]:
    """The root, and all under it."""
    yield root
    if os.path.isdir(root) and (identity := _identity(root)) not in seen and not _is_closed(root):
        seen.add(identity)
        for name in sorted(os.listdir(root)):
            if not (name.startswith(".") or _leads_up(path := root / name)):
                yield from _walk(path, seen)


def _expand(root: Path, pattern: Sequence[str]) -> Iterator[Path]:
    """As `glob`, whose own `**` goes round and round in a loop of links."""
    head = list(takewhile(lambda part: part != "**", pattern))
    matches = map(Path, glob.glob(os.path.join(glob.escape(str(root)), *head)))
    if len(head) == len(pattern):
        yield from matches
    else:
        for folder in filter(os.path.isdir, (path for match in matches for path in _walk(match, set()))):
            yield from _expand(folder, pattern[len(head) + 1 :])


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether the pattern names the file, or a folder that holds it."""
    if not pattern:
        return not any(part.startswith(".") for part in parts)
    if pattern[0] == "**" and _matches(parts, pattern[1:]):
        return True
    if not parts or (parts[0].startswith(".") and not pattern[0].startswith(".")):
        return False
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern if pattern[0] == "**" else pattern[1:])


def _identity(folder: Path) -> tuple[int, int]:
    stat = folder.stat()
    return stat.st_dev, stat.st_ino


def _is_closed(folder: Path) -> bool:
    return not os.access(folder, os.R_OK | os.X_OK)


def _leads_up(path: Path) -> bool:
    """Whether it is a link to a folder that holds it."""
    return os.path.islink(path) and os.path.isdir(path) and path.parent.resolve().is_relative_to(path.resolve())
