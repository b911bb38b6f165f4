"""Trains a model's linker, on what that model finds in corpora whose events are labelled across articles."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn

from ecr.choices import Precision
from ecr.corpora.catalogue import read_events
from ecr.document import MentionLabel
from ecr.errors import UserError
from ecr.inference.engine import Engine
from ecr.linking.blocks import find_candidates
from ecr.linking.corpus import ResolvedCorpus
from ecr.linking.linker import LINKER, Linker, Scorer, read_lexicon
from ecr.linking.stories import Stories
from ecr.models.folder import read_model
from ecr.ragged import Floats, Ints
from ecr.training.pools import draw_pools

_CORPORA = ("ecbplus", "ecbplus-whole", "gvc")
_VECTOR_SIZE = 64
_POOLS = 50
_STEPS, _BATCH, _WIDTH, _DECAY = 3000, 512, 48, 3e-4
_THRESHOLD = 0.25


def train_linker_of(model: Path, data: Path, names: Sequence[str] | None, precision: Precision | None) -> Path:
    """Adds a linker to a model folder. It learns from both gold and predicted mentions."""
    corpora = [read_events(name, data, "train") for name in names or _CORPORA]
    files = read_model(model)
    engine, resolved = Engine(files, precision=precision), []
    for documents in corpora:
        gold = [replace(d, mentions=tuple(MentionLabel(m.start, m.end) for m in d.mentions or ())) for d in documents]
        for shown in gold, [replace(document, mentions=None) for document in documents]:
            resolved.append(ResolvedCorpus.of(documents, list(engine.batches(shown))))
            if resolved[-1].vectors is None:
                raise UserError(f"{model} gives no vectors, so it needs no linker; `ecr link` goes by its words alone")
    train_linker(resolved, files.card.weights_sha256).save(model)
    return model / LINKER


def train_linker(corpora: Sequence[ResolvedCorpus], weights_sha256: str) -> Linker:
    lexicon, random = read_lexicon(), np.random.default_rng(0)
    basis = _principal_axes(np.vstack([corpus.vectors for corpus in corpora if corpus.vectors is not None]))
    pools = [pool for corpus in corpora for pool in draw_pools(corpus, basis, _POOLS, random)]

    examples = []
    for pool in pools:
        stories = Stories(pool.block.sketches, pool.block.days, lexicon)
        pairs = stories.candidates(pool.block.own)
        features, shared = _examples(pool.article_labels, pairs.ours, pairs.theirs, stories.features(pairs))
        examples.append((features, np.sign(shared)))
    story_scorer = _fit(examples)

    found = (find_candidates(pool.block, lexicon, basis, story_scorer) for pool in pools)
    examples = [_examples(p.labels, f.ours, f.theirs, f.features) for p, f in zip(pools, found, strict=True)]
    return Linker(lexicon, basis, story_scorer, _fit(examples), _THRESHOLD, weights_sha256)


def _principal_axes(vectors: Floats) -> Floats:
    """Halfway to whitened, so that the few strongest axes do not drown the rest."""
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    axes = axes[:, -_VECTOR_SIZE:] / variances[-_VECTOR_SIZE:].clip(min=1e-9) ** 0.25
    return np.vstack([axes, -vectors.mean(0) @ axes]).astype(np.float32)


def _examples(labels: csr_array, ours: Ints, theirs: Ints, features: Floats) -> tuple[Floats, Floats]:
    """The pairs of which both sides have labels, and how far those agree."""
    is_labelled = labels.sum(1) > 0
    known = is_labelled[ours] & is_labelled[theirs]
    return features[known], labels[ours[known]].multiply(labels[theirs[known]]).sum(1)


def _fit(examples: Iterable[tuple[Floats, Floats]]) -> Scorer:
    features, targets = (torch.tensor(np.concatenate(x), dtype=torch.float32) for x in zip(*examples, strict=True))
    mean, spread = features.mean(0), features.std(0) + 0.1
    torch.manual_seed(0)
    hidden, output = nn.Linear(features.shape[1], _WIDTH), nn.Linear(_WIDTH, 1)
    optimizer = torch.optim.Adam([*hidden.parameters(), *output.parameters()], 0.01, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.01, _STEPS)
    for rows in torch.randint(len(targets), (_STEPS, _BATCH)):
        logits = output(hidden((features[rows] - mean) / spread).relu())[:, 0]
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, targets[rows]).backward()
        optimizer.step()
        schedule.step()
    weights = hidden.weight.T / spread[:, None]  # So that it takes the features as they come.
    layers = torch.vstack([weights, hidden.bias - mean @ weights]), torch.cat([output.weight[0], output.bias])
    return Scorer(*(layer.detach().numpy() for layer in layers))
