"""hyppo's independence tests, which need the extra ``hyppo``.

hyppo's test objects keep state between calls, so each sample gets a new one. The data reach hyppo
as they are, and its answer is reported even where it is wrong.
"""

import warnings
from typing import Annotated, Any

import numpy as np

import depbench as db
from depbench_adapters.peers import MATRIX_ROWS, OFFSETS, Array, from_extra, sorts

_NAN = {"constants": "hyppo divides 0 by 0, and returns NaN."}


def _tests() -> Any:
    with from_extra("hyppo"):
        # Only 0.5.2 and later have `causal`. Earlier versions give other values of Dcorr and CCA.
        from hyppo import causal, independence  # noqa: F401
    return independence


def _statistic(test: Any, x: Array, y: Array) -> float:
    # Writable copies: numba would compile hyppo's kernels once more for read-only arrays.
    return float(test.statistic(np.array(x), np.array(y)))


def _chi_square(x: Array, y: Array, statistic: float) -> float:
    """The approximation that hyppo's ``test`` uses above 20 rows."""
    from hyppo.tools import chi2_approx

    return float(chi2_approx(lambda *_: statistic, x, y)[1])


@db.detector(name="hyppo.dcorr", pvalue=_chi_square, min_n=4, max_n=55_000, waivers=OFFSETS)
def dcorr(x: Array, y: Array) -> float:
    """hyppo's Dcorr: the bias-corrected square of distance correlation.

    Single columns take hyppo's O(n log n) path, as in its own ``test``; that path overflows above
    55,108 rows. Vectors need n × n memory, and are limited to 4,000 rows.
    """
    test = _tests().Dcorr()
    test.is_fast = sorts("hyppo.dcorr", x, y)
    return _statistic(test, x, y)


@db.detector(
    name="hyppo.hsic",
    pvalue=_chi_square,
    min_n=4,
    max_n=MATRIX_ROWS,
    waivers={"units": "hyppo uses the bandwidth of x for y too, and does not centre the data."},
)
def hsic(x: Array, y: Array) -> float:
    """hyppo's Hsic: normalised and bias-corrected, with Gaussian kernels.

    It uses the median distance of x as the bandwidth for y too, so it is not ``hsic``.
    """
    return _statistic(_tests().Hsic(), x, y)


@db.detector(
    name="hyppo.mgc",
    min_n=5,
    max_n=MATRIX_ROWS,
    waivers=OFFSETS | {"constants": "hyppo raises IndexError."},
)
def mgc(x: Array, y: Array) -> float:
    """hyppo's MGC: multiscale graph correlation.

    The best distance correlation over all sizes of neighbourhood. Time grows as n² log n.
    """
    return _statistic(_tests().MGC(), x, y)


@db.detector(name="hyppo.hhg", min_n=4, max_n=2_000, waivers=OFFSETS)
def hhg(x: Array, y: Array) -> float:
    """hyppo's HHG: the test of Heller, Heller and Gorfine.

    A sum of chi-square statistics over the balls around each row. This is the full test, hyppo's
    default, and its time grows as n³.
    """
    return _statistic(_tests().HHG(), x, y)


@db.detector(
    name="hyppo.maxmargin",
    pvalue=_chi_square,
    min_n=4,
    max_n=55_000,
    waivers=OFFSETS | {"size": "hyppo treats the largest of several statistics as a single one."},
)
def maxmargin(x: Array, y: Array) -> float:
    """hyppo's MaxMargin: the largest Dcorr between a column of x and one of y."""
    test = _tests().MaxMargin("dcorr")
    test.indep_test.is_fast = True
    # Contiguous columns, so that the kernels compiled for Dcorr serve here too.
    return _statistic(test, np.asfortranarray(x), np.asfortranarray(y))


@db.detector(name="hyppo.kmerf", pvalue=_chi_square, min_n=4, max_n=MATRIX_ROWS, waivers=OFFSETS)
def kmerf(
    x: Array, y: Array, *, rng: np.random.Generator, trees: Annotated[int, db.Range(1)] = 500
) -> float:
    """hyppo's KMERF: Dcorr on the kernel of a random forest that predicts y."""
    test = _tests().KMERF(ntrees=trees, random_state=int(rng.integers(2**32)))
    from sklearn.exceptions import DataConversionWarning

    with warnings.catch_warnings():
        # hyppo needs y as a column, and hands it to a forest that would rather have it flat.
        warnings.simplefilter("ignore", DataConversionWarning)
        return _statistic(test, x, y)


@db.detector(name="hyppo.rv", min_n=4, waivers=_NAN)
def rv(x: Array, y: Array) -> float:
    """hyppo's RV coefficient: squared correlation, extended to vectors."""
    return _statistic(_tests().RV(), x, y)


@db.detector(name="hyppo.cca", min_n=4, waivers=_NAN)
def cca(x: Array, y: Array) -> float:
    """hyppo's CCA statistic: normalised cross-covariance.

    Absolute correlation for single columns, and the RV coefficient when both sides are vectors.
    """
    return _statistic(_tests().CCA(), x, y)


DETECTORS = [dcorr, hsic, mgc, hhg, maxmargin, kmerf, rv, cca]
