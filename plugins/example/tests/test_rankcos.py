import numpy as np
import pytest
from depbench_rankcos import rankcos, ripple

from depbench.conformance import cases

test_conformance = cases(rankcos)


def test_a_variable_against_itself_scores_n_times_k():
    x = np.arange(50)
    assert rankcos(x, x, k=3) == pytest.approx(150)


def test_the_ripple_has_the_moment_that_its_density_gives():
    x, y, _ = ripple.with_params(depth=0.8).draw(np.random.default_rng(0), 100)
    # The standard error over 20,000 rows is 0.004.
    assert np.mean(np.cos(2 * np.pi * x) * np.cos(np.pi * y)) == pytest.approx(0.2, abs=0.016)
