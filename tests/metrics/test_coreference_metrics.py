from dataclasses import astuple
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecr.metrics.coreference import score_chains, without_singletons
from ecr.metrics.scores import Score, format_table
from ecr.metrics.spans import score_spans

CHAINS = st.dictionaries(st.integers(0, 11), st.integers(0, 4))
KEY = {"a": 1, "b": 1, "c": 1, "d": 2}
RESPONSE = {"a": "x", "b": "x", "c": "y", "d": "y"}


def clusters(chains):
    return [{mention for mention in chains if chains[mention] == chain} for chain in set(chains.values())]


def muc(own, other):
    def pieces(cluster):
        return len({other.get(mention, ("alone", mention)) for mention in cluster})

    return sum(len(c) - pieces(c) for c in clusters(own)), sum(len(c) - 1 for c in clusters(own))


def b3(own, other):
    return sum(len(a & b) / len(a) for m in own for a in clusters(own) for b in clusters(other) if m in a & b), len(own)


def ceafe(own, other):
    fewer, more = sorted([clusters(own), clusters(other)], key=len)
    pairings = (zip(fewer, chosen, strict=True) for chosen in permutations(more, len(fewer)))
    return max(sum(2 * len(a & b) / (len(a) + len(b)) for a, b in pairs) for pairs in pairings), len(clusters(own))


def pair_metric(linked):
    def pairs(chains):
        return {(a, b) for a, b in combinations(sorted(chains), 2) if (chains[a] == chains[b]) == linked}

    return lambda own, other: (len(pairs(own) & pairs(other)), len(pairs(own)))


def pooled(metric, documents):
    def ratio(pairs):
        numerator, denominator = np.sum([metric(*pair) for pair in pairs], axis=0)
        return numerator / denominator if denominator else 0

    recall, precision = ratio(documents), ratio([pair[::-1] for pair in documents])
    return recall, precision, 2 * recall * precision / (recall + precision) if recall else 0


def blanc(documents):
    kinds = [kind for kind in map(pair_metric, (True, False)) if any(kind(*pair)[1] for pair in documents)]
    return np.mean([pooled(kind, documents) for kind in kinds] or [(0, 0, 0)], axis=0)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(CHAINS, CHAINS), min_size=1, max_size=3))
def test_metrics_equal_their_definitions(documents):
    expected = [pooled(muc, documents), pooled(b3, documents), pooled(ceafe, documents), blanc(documents)]
    np.testing.assert_allclose(astuple(score_chains(documents)), expected, atol=1e-9)


def test_json_form():
    scores = score_chains([(KEY, RESPONSE)]).as_dict()
    assert list(scores) == ["muc", "b3", "ceafe", "blanc", "conll", "avg"]
    assert scores["b3"] == pytest.approx({"recall": 2 / 3, "precision": 3 / 4, "f1": 12 / 17})
    assert scores["conll"] == pytest.approx((1 / 2 + 12 / 17 + 11 / 15) / 3)
    assert scores["avg"] == pytest.approx((1 / 2 + 12 / 17 + 11 / 15 + 17 / 35) / 4)


def test_table_form():
    assert format_table(score_chains([(KEY, RESPONSE)])).splitlines() == [
        "           Recall  Precision         F1",
        "MUC         50.00      50.00      50.00",
        "B3          66.67      75.00      70.59",
        "CEAF-e      73.33      73.33      73.33",
        "BLANC       50.00      50.00      48.57",
        "CoNLL                             64.64",
        "AVG                               60.62",
    ]


def test_no_documents_score_zero():
    assert score_chains([]).avg == 0


def test_without_singletons():
    assert without_singletons(KEY) == {"a": 1, "b": 1, "c": 1}


def test_span_scores():
    assert astuple(score_spans({1, 2, 3, 4}, {4, 5})) == pytest.approx((1 / 4, 1 / 2, 1 / 3))
    assert score_spans(set(), set()) == Score(0, 0, 0)
