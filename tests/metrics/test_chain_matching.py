import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array

from ecr.metrics.matching import best_matching_weight


@pytest.mark.parametrize("levels", [1, 3, 10**9], ids=["all tied", "many ties", "no ties"])
@pytest.mark.parametrize("density", [0, 0.03, 0.1, 1])
def test_equals_the_dense_solver(levels, density):
    generator = np.random.default_rng(0)
    for shape in generator.integers(1, 60, size=(8, 2)):
        weights = generator.integers(1, levels + 1, shape) / levels * (generator.random(shape) < density)
        expected = weights[linear_sum_assignment(weights, maximize=True)].sum()
        assert best_matching_weight(coo_array(weights)) == pytest.approx(expected, abs=1e-9)
