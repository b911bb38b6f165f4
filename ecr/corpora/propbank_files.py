"""Joins PropBank's skeletons, which hide their words, to the treebank's sentences."""

import re
from pathlib import Path
from typing import NamedTuple

from ecr.corpora.files import blaming, numbered_blocks, parse_each

_TAG_COLUMN, _ROLESET_COLUMN, _FIRST_ARGUMENT_COLUMN = 4, 7, 8
_TREE_COLUMNS = 10
_WORD_LINE = re.compile(r"(?!#|\d+[-.]\d)")  # Not a comment, a range of words or an empty node.

_Block = list[tuple[int, str]]


class Word(NamedTuple):
    text: str
    head: int
    relation: str
    tag: str
    roleset: str
    brackets: list[str]
    """A cell for each predicate of the sentence."""
    line: int
    """In the skeleton."""


def read_sentences(skeleton: Path, treebank: Path) -> list[list[Word]]:
    """The sentences on whose length the two files agree."""
    skeletons = [_read_skeleton(skeleton, block) for block in numbered_blocks(skeleton)]
    trees = [_read_tree(treebank, block) for block in numbered_blocks(treebank)]
    if len(skeletons) != len(trees):
        return []
    return [
        [
            Word(*node, row[_TAG_COLUMN], row[_ROLESET_COLUMN], row[_FIRST_ARGUMENT_COLUMN:], line)
            for node, (line, row) in zip(tree, rows, strict=True)
        ]
        for tree, rows in zip(trees, skeletons, strict=True)
        if len(tree) == len(rows)
    ]


def _read_skeleton(path: Path, block: _Block) -> list[tuple[int, list[str]]]:
    rows = [(number, line.split()) for number, line in block]
    predicates = sum("." in row[_ROLESET_COLUMN] for _, row in rows if len(row) > _ROLESET_COLUMN)
    for number, row in rows:
        if len(row) < _FIRST_ARGUMENT_COLUMN + predicates:
            with blaming(path, number):
                raise ValueError(f"{len(row)} columns; expected {_FIRST_ARGUMENT_COLUMN}, and one for each predicate")
    return rows


def _read_tree(path: Path, block: _Block) -> list[tuple[str, int, str]]:
    """Each word with its head, which is -1 for the root, and its relation."""
    lines = [(number, line) for number, line in block if _WORD_LINE.match(line)]

    def read_node(line: str) -> tuple[str, int, str]:
        if len(fields := line.split("\t")) != _TREE_COLUMNS:
            raise ValueError(f"{len(fields)} columns; expected {_TREE_COLUMNS}, with tabs between them")
        if not (fields[6].isdecimal() and int(fields[6]) <= len(lines)):
            raise ValueError(f"the head is {fields[6]!r}; expected a number from 0 to {len(lines)}")
        return fields[1], int(fields[6]) - 1, fields[7]

    nodes = list(parse_each(path, lines, read_node))
    if (index := _unrooted([head for _, head, _ in nodes])) is not None:
        with blaming(path, lines[index][0]):
            raise ValueError("this word's heads run in a circle")
    return nodes


def _unrooted(heads: list[int]) -> int | None:
    """The first word from which no root can be reached."""
    ancestors = [*heads, -1]  # The root's head, -1, leads to itself.
    for _ in range(len(heads).bit_length()):  # Each round looks twice as far up.
        ancestors = [ancestors[word] for word in ancestors]
    return next((word for word, ancestor in enumerate(ancestors) if ancestor >= 0), None)
