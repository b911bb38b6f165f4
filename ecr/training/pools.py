"""Pools of labelled articles for the linker to learn from.

The corpora have large stories, few dates and few look-alikes. So pools are also drawn from them that are thin, that
have invented dates, and in which stories have twins: the same words, under other names and numbers.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components

from ecr.linking.blocks import Block
from ecr.linking.corpus import ResolvedCorpus, chain_ids
from ecr.ragged import Floats, Ints, bounds_of, ranges

_WORD = re.compile(r"\w+")
_DISGUISED_SHARES = (0.7, 1, 0.9, 0.6)
_MOST_ARTICLES, _FOOTER_LENGTH = 150, 400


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
    """The corpus as it is, and then `count` pools of neighbouring stories."""
    versions = [corpus, *(_disguise(corpus, share, seed) for seed, share in enumerate(_DISGUISED_SHARES, 1))]
    sketches, size = pa.concat_tables(version.sketches(basis) for version in versions), len(corpus.documents)
    labels = csr_array(block_diag([_labels(corpus, sketches[:size])] * len(versions)))
    days = np.array([d.day.toordinal() if d.day else np.nan for version in versions for d in version.documents])
    everything = _pool(sketches, days, labels)
    yield _select(everything, random.permutation(size))

    own = _select(everything, np.arange(size)).article_labels
    stories = connected_components(own @ own.T)[1]  # Articles that share events, directly or not.
    version, story = np.repeat(np.arange(len(versions)), size), np.tile(stories, len(versions))
    for _ in range(count):
        is_near = (story - random.choice(stories)) % (stories.max() + 1) < random.choice([1, 2, 4, 12])
        has_version = (version == 0) | (random.random(len(versions)) < random.choice([0, 0.6]))[version]
        is_drawn = random.random(len(story)) < random.choice([0.15, 0.4, 1]) / (1 + (version > 0))
        rows = random.permutation(np.flatnonzero(is_near & has_version & is_drawn))[:_MOST_ARTICLES]
        if len(rows) > 1:
            pool = _select(everything, rows)
            drawn, days = pool.block.sketches, _invent_days((story * len(versions) + version)[rows], random)
            if random.random() < 0.3:  # As from another model.
                drawn = drawn.drop_columns("basis").append_column("basis", pa.nulls(len(rows), pa.string()))
            yield _pool(drawn, days if random.random() < 0.5 else days * np.nan, pool.labels)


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


def _disguise(corpus: ResolvedCorpus, share: float, seed: int) -> ResolvedCorpus:
    """Swaps that share of the names and numbers for others that are as long and about as frequent.

    With an odd seed, all articles also get one footer.
    """
    counts = Counter(word for document in corpus.documents for word in _WORD.findall(document.text))
    kinds: dict[tuple[int, bool], list[str]] = defaultdict(list)
    for word, _ in counts.most_common():
        if word.isdigit() or word.lower() not in counts:
            kinds[len(word), word.isdigit()].append(word)
    spellings = {
        word: words[(place + seed) % len(words)]
        for words in kinds.values()
        for place, word in enumerate(words)
        if zlib.crc32(word.lower().encode(), seed) % 997 < share * 997
    }
    texts = [_WORD.sub(lambda word: spellings.get(word[0], word[0]), document.text) for document in corpus.documents]
    if seed % 2:
        texts = [f"{text}\n\n{texts[0][:_FOOTER_LENGTH]}" for text in texts]
    return replace(corpus, documents=[replace(d, text=t) for d, t in zip(corpus.documents, texts, strict=True)])


def _invent_days(stories: Ints, random: np.random.Generator) -> Floats:
    """Stories begin within a week, or within years. Most reports come in a day or two, and a few months later."""
    starts = random.random(stories.max() + 1) * random.choice([2, 7, 30, 500])
    days = np.floor(starts[stories] + random.lognormal(-0.3, 1.8, len(stories)))
    return np.where(random.random(len(days)) < 0.1, np.nan, days)


def _pool(sketches: pa.Table, days: Floats, labels: csr_array) -> Pool:
    first_chains = bounds_of(np.asarray(sketches["chain_count"]))[:-1]
    return Pool(Block(sketches, days.astype(np.float32), first_chains, np.arange(len(days))), labels)


def _select(pool: Pool, rows: Ints) -> Pool:
    sketches = pool.block.sketches.take(rows)
    chains = ranges(pool.block.first_chains[rows], np.asarray(sketches["chain_count"], np.int64))
    return _pool(sketches, pool.block.days[rows], pool.labels[chains])
