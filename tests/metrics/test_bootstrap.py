import json

import pytest

from ecr.errors import UserError
from ecr.metrics.bootstrap import conll_interval, paired_difference
from ecr.metrics.coreference import count_chains, score_chains

KEY = {"a": 1, "b": 1, "c": 1, "d": 2}
CLOSE = {"a": 1, "b": 1, "c": 2, "d": 2}
GOOD, FAIR, POOR = ([(KEY, response) for response in (KEY, CLOSE, {}, last) * 5] for last in (KEY, CLOSE, {}))


def run(documents):
    return json.loads(json.dumps(dict(enumerate(count_chains(documents).tolist()))))


def test_interval_is_seeded_and_surrounds_the_score():
    counts = count_chains(FAIR)
    low, high = conll_interval(counts, resamples=100)
    assert 0 < low < score_chains(FAIR).conll < high < 1
    assert conll_interval(counts, resamples=100) == (low, high)
    narrow_low, narrow_high = conll_interval(counts, confidence=0.5, resamples=100)
    assert low < narrow_low < narrow_high < high


def test_no_documents_give_zero():
    assert conll_interval(count_chains([]), resamples=2) == (0, 0)


@pytest.mark.parametrize("metric", ["conll", "avg"])
def test_a_difference_is_between_the_means_of_runs(metric):
    good, fair, poor = (getattr(score_chains(documents), metric) for documents in (GOOD, FAIR, POOR))
    mean, low, high = paired_difference([run(GOOD), run(FAIR)], [run(POOR)], metric, resamples=100)
    assert mean == pytest.approx((good + fair) / 2 - poor)
    assert 0 < low < mean < high
    swapped = paired_difference([run(POOR)], [run(GOOD), run(FAIR)], metric, resamples=100)
    assert swapped == pytest.approx((-mean, -high, -low))


def test_documents_are_paired_by_name():
    backwards = dict(reversed(run(FAIR).items()))
    assert paired_difference([run(FAIR)], [backwards], resamples=20) == (0, 0, 0)


@pytest.mark.parametrize(("baseline", "cause"), [([], "needs a run of each"), ([run(FAIR[1:])], "only some have 19")])
def test_runs_that_cannot_be_paired(baseline, cause):
    with pytest.raises(UserError, match=cause):
        paired_difference([run(FAIR)], baseline)
