"""Tells an archive's files from the notes that lie among them."""

import re
from collections.abc import Iterable

from ecr.archive.formats.catalogue import inner_name, is_readable
from ecr.storage.paths import AnyPath

_NOTES = (
    r"read[ _-]?me|licen[cs]es?|copying|copyright|notice|notes?|changelog|changes|todo|authors|citation|codebook"
    r"|manifest|checksums?|(md5|sha\d+)(sums?)?|requirements|robots|urls|paths|files|filelist|index|log|errors"
    r"|about|info|description|metadata|sources|query|terms"
)
_IS_NOTES = re.compile(rf"[\W_]*({_NOTES})[\W\d_]*|(.*[\W_])?readme([\W_].*)?")
_HAS_NOTES = re.compile(rf"([^\W_]+[\W_]+)?({_NOTES})([\W_]+[^\W_]+)?[\W\d_]*")


def split_strays(paths: Iterable[AnyPath]) -> tuple[list[AnyPath], list[AnyPath]]:
    """Of the files found in a folder or by a pattern, those to read and those to pass over. Only names count.

    A text file is an article unless it is named as notes are, like `README.txt`. Beside other formats, a short name
    with such a word is enough, like `download_notes.txt`.
    """
    paths = list(paths)
    is_mixed = any(is_readable(path) and inner_name(path).suffix != ".txt" for path in paths)
    read: list[AnyPath] = []
    strays: list[AnyPath] = []
    for path in paths:
        name = inner_name(path)
        is_notes = _IS_NOTES.fullmatch(name.stem) or (is_mixed and _HAS_NOTES.fullmatch(name.stem))
        (strays if not is_readable(path) or (name.suffix == ".txt" and is_notes) else read).append(path)
    return read, strays
