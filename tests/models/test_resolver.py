"""The gate, the pair scorer and the loss, against plain transcriptions of the paper's formulas."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from ecr.models.antecedents import antecedent_loss, decode_chains
from ecr.models.config import ResolverParts
from ecr.models.resolver import Gate, PairScorer

SIZE, WIDTH, FEATURES = 12, 7, 3


def plain_gate(gate, c, t):
    p = torch.dot(t, c) / torch.dot(c, c) * c
    o = t - p
    w = torch.sigmoid(gate.weights.weight @ torch.cat([c, t]) + gate.weights.bias)
    return w * o + (1 - w) * p


def plain_pair(layer, x, y):
    weight = torch.cat([*layer.sides.weight.chunk(2), layer.product.weight], dim=1)
    bias = sum(layer.sides.bias.chunk(2)) + layer.product.bias
    return torch.relu(weight @ torch.cat([x, y, x * y]) + bias)


@pytest.fixture
def vectors():
    torch.manual_seed(0)
    return torch.randn(2, 6, SIZE)


def test_gate(vectors):
    gate = Gate(SIZE)
    expected = torch.stack([plain_gate(gate, c, t) for c, t in zip(*vectors, strict=True)])
    torch.testing.assert_close(gate(*vectors), expected)


def test_gate_survives_a_zero_core_vector(vectors):
    core = torch.zeros(6, SIZE, requires_grad=True)
    gated = Gate(SIZE)(core, vectors[1])
    gated.sum().backward()
    assert gated.isfinite().all()
    assert core.grad.isfinite().all()


def test_factored_pair_scorer(vectors):
    scorer, (c, t) = PairScorer(SIZE, WIDTH, FEATURES, 0.5, ResolverParts()).eval(), vectors
    later, earlier = np.tril_indices(len(c), -1)
    features = torch.randn(len(later), FEATURES)
    g = [plain_gate(scorer.gate, *both) for both in zip(c, t, strict=True)]
    expected = []
    for i, j, row in zip(later, earlier, features, strict=True):
        cosines = torch.stack([functional.cosine_similarity(x[i], x[j], dim=0) for x in (c, t)])
        extra = torch.relu(scorer.features(torch.cat([row, cosines])))
        joined = torch.cat([plain_pair(scorer.core_pair, c[i], c[j]), plain_pair(scorer.gated_pair, g[i], g[j]), extra])
        expected.append(scorer.score.output(functional.gelu(scorer.score.hidden(joined))))
    torch.testing.assert_close(scorer(c, t, later, earlier, features), torch.cat(expected))


def test_antecedent_loss():
    scores = torch.tensor([[-math.inf, -math.inf, -math.inf], [1.0, -math.inf, -math.inf], [0.5, -2.0, 3.0]])
    is_gold = torch.tensor([[True, False, False], [False, True, False], [True, True, False]])
    e = math.exp
    expected = -math.log(1 / (1 + e(1))) - math.log((e(0.5) + e(-2)) / (1 + e(0.5) + e(-2) + e(3)))
    assert antecedent_loss(scores, is_gold).item() == pytest.approx(expected)


def test_each_mention_joins_its_best_antecedent():
    later, earlier = np.tril_indices(4, -1)
    scores = np.array([-1.0, 0.5, 2.0, -0.1, -3.0, 0.0])
    assert decode_chains(later, earlier, scores, np.zeros(4, int)).tolist() == [0, 1, 1, 3]


@given(st.lists(st.integers(0, 2), max_size=12), st.integers(0, 1000))
def test_no_chain_holds_two_given_types(types, seed):
    later, earlier = np.tril_indices(len(types), -1)
    chains = decode_chains(later, earlier, np.random.default_rng(seed).normal(size=len(later)), np.array(types))
    for chain in set(chains):
        assert chains[chain] == chain
        assert len({types[member] for member in np.flatnonzero(chains == chain)} - {0}) <= 1
