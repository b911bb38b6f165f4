"""Calls the readers as a job does, for the tests of each format."""

import pickle

from ecr.archive.fields import Fields
from ecr.archive.formats.catalogue import read_rows
from ecr.archive.options import ReadOptions
from ecr.archive.records import read_record
from ecr.errors import BadRecord


def records(path, content=None, **options):
    """By position, a record or the reason why it is rejected."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    options = ReadOptions(**options)
    fields, found = Fields(options), {}
    for (position, row), _ in read_rows(path, options.encoding, fields):
        assert position not in found
        row = pickle.loads(pickle.dumps(row))
        try:
            found[position] = str(row) if isinstance(row, BadRecord) else read_record(row, fields)
        except BadRecord as error:
            found[position] = str(error)
    return found


def texts(*arguments, **options):
    """By position, a record's text or the reason why it is rejected."""
    found = records(*arguments, **options)
    return {position: each if isinstance(each, str) else each.document.text for position, each in found.items()}
