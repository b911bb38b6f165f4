"""A block is the unit of work: some articles, with the neighbours that they are compared with."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.special import expit

from ecr.linking.chains import Chains
from ecr.linking.lexicon import Lexicon
from ecr.linking.linker import Linker, Scorer
from ecr.linking.stories import Stories
from ecr.linking.terms import Pairs
from ecr.ragged import Floats, Ints

LINKS = pa.schema([("ours", pa.int64()), ("theirs", pa.int64()), ("chance", pa.float32())])

_LEAST_STORY_LOGIT, _SUREST_STORY_LOGIT = -1, 5
_LEAST_COPY_LIKENESS = 0.8


@dataclass(frozen=True)
class Block:
    """Its fields have a row for each article, in the order in which they are linked."""

    sketches: pa.Table
    days: Floats
    first_chains: Ints
    """The number that each article's first chain has among all the archive's."""
    own: Ints
    """The rows whose chains are to be linked to earlier ones."""


@dataclass(frozen=True)
class Candidates:
    """Pairs of chains, by their numbers in the archive."""

    ours: Ints
    theirs: Ints
    features: Floats
    trust: Floats
    """A factor for their chances."""


def find_candidates(block: Block, lexicon: Lexicon, basis: Floats, story_scorer: Scorer) -> Candidates:
    """Only the chains of articles that may tell one story are compared."""
    stories = Stories(block.sketches, block.days, lexicon)
    articles = stories.candidates(block.own)
    logits = np.full((len(block.days),) * 2, -np.inf, np.float32)
    logits[articles.ours, articles.theirs] = story_scorer(stories.features(articles)).clip(max=_SUREST_STORY_LOGIT)
    rows = np.unique(np.nonzero(logits > _LEAST_STORY_LOGIT))
    logits[block.own, block.own] = _SUREST_STORY_LOGIT
    logits = logits[np.ix_(rows, rows)]

    chains = Chains(block.sketches.take(rows), lexicon, basis)
    pairs = chains.nearest(Pairs(*np.nonzero(logits > _LEAST_STORY_LOGIT)))
    story = logits[chains.article[pairs.ours], chains.article[pairs.theirs]]
    numbers = block.first_chains[rows][chains.article] + chains.number
    features = np.column_stack([chains.features(pairs), story / _SUREST_STORY_LOGIT, expit(story)])
    trust = chains.trust(pairs) * np.exp(story.clip(max=0))  # The odds of one story, where they are against it.
    return Candidates(numbers[pairs.ours], numbers[pairs.theirs], features, trust)


def score_block(linker: Linker, block: Block) -> pa.RecordBatch:
    found = find_candidates(block, linker.lexicon, linker.basis, linker.stories)
    return pa.record_batch([found.ours, found.theirs, found.trust * expit(linker.chains(found.features))], LINKS)


def match_copies(linker: Linker, copies: tuple[Block, Ints]) -> pa.RecordBatch:
    """Pairs each chain of a copy with the same chain in its original, whose row is given."""
    block, originals = copies
    chains = Chains(block.sketches, linker.lexicon, linker.basis)
    pairs = chains.nearest(Pairs(block.own, originals), 1, _LEAST_COPY_LIKENESS)
    numbers = block.first_chains[chains.article] + chains.number
    return pa.record_batch([numbers[pairs.ours], numbers[pairs.theirs], np.ones(len(pairs.ours), np.float32)], LINKS)
