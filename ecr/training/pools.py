"""Pools of labelled articles for the linker to learn from.

The corpora have large stories, few dates and few look-alikes. So pools are also drawn from them that are thin, that
have invented dates, and in which stories have twins: the same words, under other names and numbers.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
import pyarrow as pa
from scipy.sparse import block_diag, csr_array

from ecr.linking.blocks import Block
from ecr.linking.corpus import ResolvedCorpus, chain_ids
from ecr.ragged import Floats, Ints, bounds_of, ranges

_WORD = re.compile(r"\w+")
_ALPHABETS = ascii_lowercase, ascii_uppercase, digits
_DISGUISE = str.maketrans("".join(_ALPHABETS), "".join(letters[7:] + letters[:7] for letters in _ALPHABETS))
_ARTICLES_DRAWN = 90


@dataclass(frozen=True)
class Pool:
    block: Block
    labels: csr_array
    """By chain and true event: the share of the chain's labelled mentions that are of that event."""

    @property
    def article_labels(self) -> csr_array:
        """The same by article."""
        chains = np.arange(self.labels.shape[0])
        bounds = np.append(self.block.first_chains, len(chains))
        return csr_array((np.ones(len(chains)), chains, bounds)) @ self.labels


def draw_pools(corpus: ResolvedCorpus, basis: Floats, count: int, random: np.random.Generator) -> Iterator[Pool]:
    """The corpus as it is, and then `count` pools drawn from it. Every third has no vectors, as of another model."""
    sketches, size = corpus.sketches(basis), len(corpus.documents)
    dates = [document.day for document in corpus.documents]
    days = np.array([date.toordinal() if date else np.nan for date in dates])
    whole = _pool(sketches, days, _labels(corpus, sketches))
    yield _select(whole, random.permutation(size))
    stories = _stories(whole)
    for number in range(count):
        share = random.choice([0.15, 0.3, 0.8])
        wanted = random.permutation(stories.max() + 1)[stories] < _ARTICLES_DRAWN / share / size * (stories.max() + 1)
        ours, twins = (np.flatnonzero(wanted & (random.random(size) < share)) for _ in range(2))
        twins = twins[(random.random(stories.max() + 1) < TWINS)[stories[twins]]]
        is_dated = number % 2
        disguised = _disguise(corpus, random.uniform(0.3 if is_dated else 0.6, 0.95), number).sketches(basis)
        both = pa.concat_tables([sketches, disguised])
        if number % 3 == 2:
            both = both.set_column(both.column_names.index("basis"), "basis", pa.nulls(len(both), pa.string()))
        dated = _invent_days(np.append(stories, stories + size), random) if is_dated else np.full(2 * size, np.nan)
        doubled = _pool(both, dated, csr_array(block_diag([whole.labels] * 2)))
        yield _select(doubled, random.permutation(np.append(ours, twins + size)))


TWINS = 0.5


def _labels(corpus: ResolvedCorpus, sketches: pa.Table) -> csr_array:
    """A mention takes the event of the label that it overlaps. Any other in a judged stretch is alone."""
    documents = {document.id: document for document in corpus.documents}
    found: dict[str, list[str]] = defaultdict(list)
    for row in corpus.mentions.select(["mention_id", "article_id", "chain_id", "start", "end"]).to_pylist():
        document, start, end = documents[row["article_id"]], row["start"], row["end"]
        events = [label.chain for label in document.mentions or () if label.start < end and start < label.end]
        events += [row["mention_id"] for low, high in document.judged if low <= start < high]
        found[row["chain_id"]] += filter(None, events[:1])
    chains, numbers = chain_ids(list(documents), np.asarray(sketches["chain_count"])), dict[str, int]()
    cells = [
        (1 / len(found[chain]), row, numbers.setdefault(event, len(numbers)))
        for row, chain in enumerate(chains)
        for event in found[chain]
    ]
    shares, *places = zip(*cells, strict=True)
    return csr_array((shares, places), (len(chains), len(numbers)))


def _stories(pool: Pool) -> Ints:
    """Articles that share events, directly or not, are one story."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(pool.article_labels @ pool.article_labels.T)[1]


def _disguise(corpus: ResolvedCorpus, share: float, seed: int) -> ResolvedCorpus:
    """Respells that share of the numbers, and of the words that are never in lower case. Offsets stay as they are."""
    words = {word for document in corpus.documents for word in _WORD.findall(document.text)}
    names = [word for word in words if word.isdigit() or word.lower() not in words]
    spellings = {w: w.translate(_DISGUISE) for w in names if zlib.crc32(w.lower().encode(), seed) % 997 < share * 997}
    texts = [_WORD.sub(lambda word: spellings.get(word[0], word[0]), document.text) for document in corpus.documents]
    return replace(corpus, documents=[replace(d, text=t) for d, t in zip(corpus.documents, texts, strict=True)])


def _invent_days(stories: Ints, random: np.random.Generator) -> Floats:
    """Stories begin within a week, or within years. Most reports come in a day or two, and a few months later."""
    starts = random.random(stories.max() + 1) * random.choice([7, 60, 1000], stories.max() + 1)
    days = np.floor(starts[stories] + random.lognormal(-0.3, 1.8, len(stories)))
    return np.where(random.random(len(days)) < 0.1, np.nan, days)


def _pool(sketches: pa.Table, days: Floats, labels: csr_array) -> Pool:
    first_chains = bounds_of(np.asarray(sketches["chain_count"]))[:-1]
    return Pool(Block(sketches, days.astype(np.float32), first_chains, np.arange(len(days))), labels)


def _select(pool: Pool, rows: Ints) -> Pool:
    sketches = pool.block.sketches.take(rows)
    chains = ranges(pool.block.first_chains[rows], np.asarray(sketches["chain_count"], np.int64))
    return _pool(sketches, pool.block.days[rows], pool.labels[chains])
