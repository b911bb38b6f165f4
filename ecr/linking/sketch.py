"""What a run stores of an article for linking: unordered hashes of its words, and a short vector for each chain."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecr.copies.sketch import sketch as copy_sketch
from ecr.document import ROLES
from ecr.linking.words import HASH_BITS, Words, find_words
from ecr.ragged import Floats, Ints, bounds_of, ranges, row_of

MOST_BYTES = 24_000
"""Of one article's sketch. The chains that are left out are the last of those with the fewest mentions."""

# A term is a word's hash, then the flags below, then three bits for its place in a chain or an article.
NAME, NUMBER, PLACE, HASH_SHIFT = 16, 8, 7, 5
TRIGGER, ARG0, ARG1, TIME, WHERE, OTHER, NEAR, SENTENCE = range(8)
"""The places in a chain. Those of the arguments are in the order of `ROLES`."""

_CHAIN = pa.struct(
    [
        ("number", pa.int32()),
        ("mentions", pa.int32()),
        ("start", pa.int32()),
        ("type", pa.string()),
        ("terms", pa.list_(pa.uint32())),
        ("vector", pa.list_(pa.int8())),
    ]
)
SKETCHES = pa.schema(
    [
        ("article_id", pa.string()),
        ("terms", pa.list_(pa.uint32())),
        ("counts", pa.list_(pa.uint8())),
        ("chains", pa.list_(_CHAIN)),
        ("chain_count", pa.int32()),
        ("basis", pa.string()),
        ("copy_sketch", pa.binary()),
    ]
)

_ARTICLE_TERMS, _LONGEST_TITLE = 300, 300
_ZONES = np.array([12, 24, 40, 64, 100, 160, 260])  # In words that are not stop words.
_READ_MENTIONS, _LONGEST_SPAN, _CLOSE, _FAR = 8, 10, 3, 20
_CHAIN_BYTES, _ARTICLE_BYTES = 40, 5 * _ARTICLE_TERMS + 100
_STOP_WORDS = """a about after also an and any are as at be been before being but by can could d did do does for from
had has have he her him his how i if in into is it its just ll m may me more my no not of on or our out over re s she
should so some such t than that the their them then there these they this those to up ve was we were what when where
which while who will with would you your"""
_STOP_HASHES = find_words([_STOP_WORDS]).hashes


def sketch_articles(
    articles: pa.Table,
    mentions: pa.Table,
    vectors: Floats | None = None,
    basis: Floats | None = None,
    may_be_copy: Sequence[bool] = (),
) -> pa.Table:
    """From rows of the output tables, in their order. `basis` shortens `vectors`, which has a row for each mention.

    `may_be_copy` marks the articles that were not checked for being copies, which linking then does.
    """
    texts = articles["text"].to_pylist()
    titles = pc.utf8_slice_codeunits(articles["title"].fill_null(""), 0, _LONGEST_TITLE).to_pylist()
    words = find_words([part for pair in zip(titles, texts, strict=True) for part in pair])
    content = np.flatnonzero(~np.isin(words.hashes, _STOP_HASHES))
    codes, terms, counts = _article_terms(words, content)

    owner = _numbers(pc.index_in(mentions["article_id"], articles["article_id"].combine_chunks()))
    chain = _numbers(mentions["chain_id"].combine_chunks().dictionary_encode().indices)
    order, sizes = np.argsort(chain, kind="stable"), np.bincount(chain)
    first = order[bounds_of(sizes)[:-1]]
    read = order[ranges(bounds_of(sizes)[:-1], sizes.clip(max=_READ_MENTIONS))]
    mention, word, field = _fields(words, content, mentions, words.text_starts[2 * owner + 1], read)
    chain_terms = _distinct(chain[mention] << 32 | codes[word] | field)
    lengths = np.bincount(chain_terms >> 32, minlength=len(sizes))
    short, basis_name = np.zeros((len(sizes), 0), np.int8), None
    if vectors is not None and basis is not None:
        basis_name = name_basis(basis)
        short = _shorten(np.add.reduceat(vectors[order], bounds_of(sizes)[:-1]) / sizes[:, None], basis)

    chain_counts = np.bincount(owner[first], minlength=len(articles))
    kept = _within_budget(chain_counts, sizes, _CHAIN_BYTES + 4 * lengths + short.shape[1])
    columns = [
        ranges(np.zeros_like(chain_counts), chain_counts),
        sizes,
        _numbers(mentions["start"])[first],
        pc.utf8_slice_codeunits(mentions["type"].combine_chunks().take(first), 0, 20),
        _lists(lengths, chain_terms.astype(np.uint32)),
        _lists(np.full(len(sizes), short.shape[1]), short.ravel()),
    ]
    chains = pa.table(columns, schema=pa.schema(_CHAIN)).take(kept).to_struct_array().combine_chunks()
    term_counts = np.bincount(terms >> 32, minlength=len(articles))
    columns = [
        articles["article_id"],
        _lists(term_counts, terms.astype(np.uint32)),
        _lists(term_counts, counts.clip(max=255).astype(np.uint8)),
        _lists(np.bincount(owner[first[kept]], minlength=len(articles)), chains),
        chain_counts,
        [basis_name] * len(articles),
        [copy_sketch(text) if wanted else None for text, wanted in zip_longest(texts, may_be_copy)],
    ]
    return pa.table(columns, schema=SKETCHES)


def name_basis(basis: Floats) -> str:
    """Vectors can be compared only if they have the same."""
    return sha256(basis.tobytes()).hexdigest()[:16]


def _article_terms(words: Words, content: Ints) -> tuple[Ints, Ints, Ints]:
    """Each word's hash with its flags; and the first distinct terms of each article, under its row, with counts."""
    bounds = np.searchsorted(words.starts[content], words.text_starts[::2])
    article = row_of(bounds, np.arange(len(content)))
    keys = article << HASH_BITS | words.hashes[content]
    _, first, which, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    is_name = np.bincount(which, words.is_lower[content]) == 0  # The article never has it in lower case.
    codes = words.hashes << HASH_SHIFT
    codes[content] |= np.where(words.is_number[content], NUMBER, NAME * is_name[which])
    owner = article[first]
    rank = np.argsort(np.argsort(first)) - np.searchsorted(owner, owner)
    terms = owner << 32 | codes[content[first]] | np.searchsorted(_ZONES, first - bounds[owner], side="right")
    return codes, terms[rank < _ARTICLE_TERMS], counts[rank < _ARTICLE_TERMS]


def _fields(words: Words, content: Ints, mentions: pa.Table, origins: Ints, read: Ints) -> tuple[Ints, Ints, Ints]:
    """The mention, the word and the field of each word that describes one of the `read` mentions."""

    def locate(among: Any, rows: Ints, starts: pa.Array, ends: pa.Array) -> tuple[Ints, Ints]:
        first = np.searchsorted(words.ends[among], origins[rows] + _numbers(starts), side="right")
        return first, np.searchsorted(words.starts[among], origins[rows] + _numbers(ends))

    spans = mentions.select(["start", "end", "sentence_start", "sentence_end", "arguments"]).take(read)
    arguments = pc.list_flatten(spans["arguments"]).combine_chunks()
    filled = np.repeat(read, _numbers(pc.list_value_length(spans["arguments"])))
    roles = ARG0 + _numbers(pc.index_in(arguments.field("role"), pa.array(ROLES)))
    left, right = locate(content, read, spans["start"], spans["end"])
    opening, close = locate(content, read, spans["sentence_start"], spans["sentence_end"])
    first, stop = locate(slice(None), read, spans["start"], spans["end"])
    starts, ends = locate(content, filled, arguments.field("start"), arguments.field("end"))
    stretches: list[Any] = [
        (read, first, np.minimum(stop, first + _LONGEST_SPAN), TRIGGER),
        (filled, starts, np.minimum(ends, starts + _LONGEST_SPAN), roles),
        (read, np.maximum(opening, left - _CLOSE), left, NEAR),
        (read, right, np.minimum(close, right + _CLOSE), NEAR),
        (read, np.maximum(opening, left - _FAR), left - _CLOSE, SENTENCE),
        (read, right + _CLOSE, np.minimum(close, right + _FAR), SENTENCE),
    ]
    mention, starts, ends, field = np.hstack([np.broadcast_arrays(*stretch) for stretch in stretches])
    lengths = (ends - starts).clip(min=0)
    word, field = ranges(starts, lengths), np.repeat(field, lengths)
    word[field != TRIGGER] = content[word[field != TRIGGER]]  # Only a trigger keeps its stop words.
    return np.repeat(mention, lengths), word, field


def _shorten(vectors: Any, basis: Floats) -> Any:
    """The basis's last row is an offset. Double precision keeps the size of a batch from tipping a result."""
    short = vectors.astype(np.float64) @ basis[:-1] + basis[-1]
    return np.rint(127 * short / np.abs(short).max(1, keepdims=True).clip(min=1e-9)).astype(np.int8)


def _within_budget(chain_counts: Ints, sizes: Ints, costs: Ints) -> Ints:
    owner = np.repeat(np.arange(len(chain_counts)), chain_counts)
    order = np.lexsort((-sizes, owner))
    spent = bounds_of(costs[order])
    return np.sort(order[spent[1:] - spent[bounds_of(chain_counts)[owner]] <= MOST_BYTES - _ARTICLE_BYTES])


def _distinct(values: Ints) -> Ints:
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


def _numbers(column: pa.Array | pa.ChunkedArray) -> Ints:
    return np.asarray(column, np.int64)


def _lists(lengths: Ints, values: Any) -> pa.ListArray:
    return pa.ListArray.from_arrays(bounds_of(lengths).astype(np.int32), values)
