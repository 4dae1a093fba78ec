"""causal-learn's conditional tests as detectors, and ours as a test for its searches.

They need the extra ``causal``. The data reach causal-learn as they are.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

import depbench as db
from depbench_adapters.peers import MATRIX_ROWS, Array, from_extra

_NAN = {"constants": "causal-learn divides 0 by 0."}
_detector = partial(db.detector, task="conditional", returns="pvalue", min_n=5)


def _tests() -> Any:
    with from_extra("causal"):
        from causallearn.utils import cit
    return cit


def _pvalue(method: str, x: Array, y: Array, z: Array, **options: Any) -> float:
    data = np.hstack([x, y, z])
    left, right, given = np.split(range(data.shape[1]), np.cumsum([x.shape[1], y.shape[1]]))
    if method == "fisherz":
        if len(left) + len(right) > 2:
            raise db.NotApplicable("causallearn.fisherz takes one column each of x and y.")
        left, right = left[0], right[0]
    return float(_tests().CIT(data, method, **options)(left, right, given))


@_detector(name="causallearn.fisherz", waivers=_NAN)
def fisherz(x: Array, y: Array, z: Array) -> float:
    """causal-learn's partial correlation, with Fisher's z."""
    return _pvalue("fisherz", x, y, z)


@_detector(
    name="causallearn.kci",
    max_n=MATRIX_ROWS,
    waivers=_NAN | {"size": "Its fixed ridge overfits a z of several columns."},
)
def kci(x: Array, y: Array, z: Array, *, use_gp: bool = False) -> float:
    """causal-learn's KCI. ``use_gp`` fits z's kernel to the data, which takes far longer."""
    return _pvalue("kci", x, y, z, use_gp=use_gp)


@_detector(
    name="causallearn.rcit",
    waivers=dict.fromkeys(["state", "determinism"], "It draws from NumPy's global random state.")
    | dict.fromkeys(["constants", "covariates"], _NAN["constants"])
    | {"size": "Its 100 features of z overfit a small sample."},
)
def rcit(x: Array, y: Array, z: Array) -> float:
    """causal-learn's RCIT: KCI on random Fourier features."""
    return _pvalue("rcit", x, y, z)


DETECTORS = [fisherz, kci, rcit]


def ci_test(detector: Any = None, **options: Any) -> str:
    """Register a depbench test with causal-learn, and return the name to give its searches.

    Parameters
    ----------
    detector : selector or function, default "accit"
        The conditional test to use.
    **options
        Those of `depbench.independence_test`. Unless you say otherwise, the seed is 0 and the rows
        are taken to be independent.

    Returns
    -------
    str
        The name under which causal-learn now knows the test.

    Examples
    --------
    >>> from causallearn.search.ConstraintBased.PC import pc
    >>> from depbench_adapters.causal_learn import ci_test
    >>> x, e, f = np.random.default_rng(0).normal(size=(3, 300))
    >>> chain = np.column_stack([x, x**2 + e, x**2 + e + f])
    >>> pc(chain, 0.05, ci_test(), show_progress=False).G.get_num_edges()
    2
    """
    tests, options = _tests(), {"rng": 0, "sampling": "independent", **options}

    class Test(tests.CIT_Base):  # type: ignore[name-defined]
        method = name = f"depbench {detector or 'default'} {options}"

        def __call__(self, X: int, Y: int, condition_set: Iterable[int] | None = None) -> float:
            (x,), (y,), given, key = self.get_formatted_XYZ_and_cachekey(X, Y, condition_set)
            if key not in self.pvalue_cache:
                z = self.data[:, given] if given else np.zeros(self.sample_size)
                pair = self.data[:, x], self.data[:, y]
                result = db.independence_test(*pair, detector, given=z, **options)
                self.pvalue_cache[key] = result.pvalue
            return float(self.pvalue_cache[key])

    tests.register_ci_test(Test.name, Test)
    return Test.name
