"""Each fast form against a plain one."""

import re
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torch import nn

from ecr.docrep.config import TAGS
from ecr.docrep.crf import BEGIN, INSIDE, LABELS, Crf
from ecr.docrep.objective import allowed_labels
from ecr.docrep.recurrent import Recurrent
from ecr.docrep.spans import antecedent_pairs, best_spans, candidate_spans, without_overlaps
from ecr.docrep.words import Words, section_bounds
from ecr.models.weights import load_network

BOUNDS = np.array([0, 3, 4, 8, 10])


def words_of(tokenizer, *texts):
    pieces = tokenizer(texts)
    return Words.of(pieces, section_bounds(pieces))


@pytest.mark.parametrize("seed", range(3))
def test_the_crf_against_every_path(seed):
    torch.manual_seed(seed)
    crf, emissions = Crf(), torch.randn(10, LABELS)
    moves, edges = (nn.init.normal_(weight).detach().numpy() for weight in (crf.transitions, crf.edges))
    is_allowed = (np.random.default_rng(seed).random((10, LABELS)) < 0.3) | np.eye(LABELS, dtype=bool).repeat(2, 0)
    loss, chances = 0, {}
    for first, stop in pairwise(BOUNDS):
        paths, here = np.array(list(product(range(LABELS), repeat=stop - first))), np.arange(first, stop)
        scores = emissions.numpy()[here, paths].sum(1) + moves[paths[:, :-1], paths[:, 1:]].sum(1)
        weights = np.exp(scores + edges[0, paths[:, 0]] + edges[1, paths[:, -1]])
        weights /= weights.sum()
        loss -= np.log(weights[is_allowed[here, paths].all(1)].sum())
        for path, weight in zip(paths, weights, strict=True):
            for kind in range(2):
                for found in re.finditer(f"{BEGIN[kind]}{INSIDE[kind]}*", "".join(map(str, path))):
                    chances.setdefault((first + found.start(), first + found.end()), [0, 0])[kind] += weight
    assert crf.loss(emissions, BOUNDS, is_allowed).item() == pytest.approx(loss, rel=1e-5)
    found = crf.span_chances(emissions, BOUNDS, np.array(list(chances)))
    np.testing.assert_allclose(found, list(chances.values()), rtol=1e-4)


def test_the_labels_that_a_corpus_allows():
    gold, chains = np.array([[0, 2], [2, 3], [3, 5], [6, 7]]), np.array([1, 2, 2, 0])
    allowed = allowed_labels(gold, chains, np.arange(8) < 6)
    assert [np.flatnonzero(row).tolist() for row in allowed] == [[1], [3], [2], [2], [4], [0], [1, 2], [0, 1, 2, 3, 4]]


@pytest.mark.parametrize(("cell", "theirs"), [("gru", nn.GRU), ("lstm", nn.LSTM)])
def test_the_recurrent_layers_against_torchs(cell, theirs):
    torch.manual_seed(0)
    ours, theirs = Recurrent(cell, 6, 4), theirs(6, 4, bidirectional=True)
    x, target = torch.randn(10, 6, requires_grad=True), torch.randn(10, 8)
    order = [0, 1, 3, 2] if cell == "lstm" else [0, 1, 2]  # Of the gates.
    weights = {}
    for kind in ("weight", "bias"):
        inputs, steps = getattr(ours.inputs, kind).chunk(2), (ours.forwards, ours.backwards)
        for ending, own, step in zip(("l0", "l0_reverse"), inputs, steps, strict=True):
            for side, weight in (("ih", own), ("hh", getattr(step, kind))):
                weights[f"{kind}_{side}_{ending}"] = weight.unflatten(0, (-1, 4))[order].flatten(0, 1)
    expected = torch.cat([torch.func.functional_call(theirs, weights, x[a:b])[0] for a, b in pairwise(BOUNDS)])
    found = ours(x, BOUNDS)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(y, [x, *ours.parameters()], target) for y in (found, expected)))
    torch.testing.assert_close(ours.eval()(x, BOUNDS), expected)


def test_the_factored_span_score_is_an_ffnn_of_the_span_vector(taught):
    documents, files = taught
    network = load_network(files)
    reading = network.read(words_of(network.tokenizer, documents[0].text))
    parts = [*network.span_parts.weight.chunk(3), network.span_width.weight]
    bias = sum(network.span_parts.bias.chunk(3)) + network.span_width.bias
    hidden = network.span_vectors(reading, reading.candidates) @ torch.cat(parts, 1).T + bias
    expected = network.span_score(hidden.relu())[:, 0]
    torch.testing.assert_close(network.span_scores(reading, reading.candidates), expected, atol=1e-4, rtol=1e-4)


def test_candidates_pruning_and_pairs(tokenizer, job):
    words = words_of(tokenizer, "Crews put out two fires\nThey left.", "Rain fell")
    tags = np.array([TAGS.index(tag) for tag in ["NNS", "VBD", "RP", "CD", "NNS", "PRP", "VBD", ".", "NN", "XX"]])
    spans = candidate_spans(words, tags, type(job.config.model)(kind="docrep", encoder={"name": ""}))
    assert spans.tolist() == [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3], [4, 5], [5, 6], [5, 7], [6, 7], [8, 9]]
    scores = np.array([1, 7, 8, 9, 2, 3, 4, 5, 6, 0])
    assert best_spans(words, spans, scores, 0.25).tolist() == [2, 3, 9]
    assert without_overlaps(spans, scores).tolist() == [0, 3, 5, 6, 8, 9]
    later, earlier = antecedent_pairs(np.array([0, 0, 0, 0, 1, 1]), np.arange(2, 6), 2)
    assert list(zip(later, earlier, strict=True)) == [(2, 0), (2, 1), (3, 1), (3, 2), (5, 4)]
