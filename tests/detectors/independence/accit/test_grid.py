import numpy as np
import pytest

from depbench.core.pairs import Pairs
from depbench.detectors.independence.accit import accit
from depbench.detectors.independence.accit.grid import grid_evidence


def awkward_columns(n, rng):
    z = rng.normal(size=(30, n))
    z[1], z[2], z[3], z[4] = z[0], z[0] ** 2, np.sin(9 * z[0]), z[0] * z[4]
    z[5], z[6], z[7], z[8] = z[5].round(), z[0] > 0, z[7].clip(0), np.arange(n) == 0
    z[9], z[10] = rng.standard_cauchy(n), np.exp(3 * z[0]).round()
    return z[..., None]


@pytest.mark.parametrize("n", [10, 37, 200, 1500])
def test_all_pairs_at_once_have_the_statistics_of_single_pairs(n):
    rng = np.random.default_rng(n)
    views = awkward_columns(n, rng)
    x, y = accit.prepared(views), accit.prepared(views[::-1].copy())
    left, right = np.divmod(rng.permutation(900)[:700], 30)
    alone = [accit.score(x, y, Pairs.of(left[[k]], right[[k]], n))[0] for k in range(700)]
    at_once = grid_evidence(x.columns, y.columns, Pairs.of(left, right, n))
    assert at_once == pytest.approx(alone, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("n", [37, 300])
def test_a_trial_has_the_same_last_digit_in_any_batch(n):
    views = awkward_columns(n, np.random.default_rng(n))

    def scores(trials):
        x, y = accit.prepared(views[trials]), accit.prepared(views[::-1][trials])
        return accit.score(x, y, Pairs.of(range(len(trials)), range(len(trials)), n)).tolist()

    assert scores(range(30)) == [scores([k])[0] for k in range(30)]
