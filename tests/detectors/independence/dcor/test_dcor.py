import mpmath
import numpy as np
import pytest
from depbench_adapters.peers import compiled_once
from hypothesis import given
from hypothesis import strategies as st

from depbench import NotApplicable
from depbench.detectors.independence.dcor import dcor


def slow_dcor(x, y, corrected=False, number=np.longdouble, exponent=1):
    """The definition. Returns the square, which keeps rounding near 0 small."""
    n = len(x)

    def centred(view):
        view = np.vectorize(number)(np.reshape(view, (n, -1)))
        a = ((view[:, None] - view) ** 2).sum(axis=2) ** (exponent / 2)
        rows = a.sum(axis=0)
        if not corrected:
            return a - (rows + rows[:, None]) / n + rows.sum() / n**2
        a = a - (rows + rows[:, None]) / (n - 2) + rows.sum() / ((n - 1) * (n - 2))
        return a * (1 - np.eye(n))

    a, b = centred(x), centred(y)
    scale = ((a * a).sum() * (b * b).sum()) ** 0.5
    return float((a * b).sum() / scale) if scale else 0.0


def test_dcor_matches_reference_values(base):
    x, y, _ = base
    assert dcor(x, y) == pytest.approx(0.701822, abs=5e-7)
    assert dcor(x, y, bias_corrected=True) == pytest.approx(0.479137, abs=5e-7)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(50,), (700,), (120, 6)])
def test_dcor_matches_the_dcor_package(shape):
    with compiled_once("dcor"):
        import dcor as package

    x, noise = np.random.default_rng(0).standard_t(3, size=(2, *shape))
    y = np.abs(x) + noise
    assert dcor(x, y) == pytest.approx(
        package.distance_correlation(x, y, method="naive"), abs=1e-10
    )
    assert dcor(x, y, bias_corrected=True) == pytest.approx(
        package.u_distance_correlation_sqr(x, y, method="naive"), abs=1e-10
    )


@pytest.mark.parametrize(("shape", "exponent"), [((30,), 0.3), ((30, 2), 1.5)])
def test_an_exponent_raises_the_distances(awkward, shape, exponent):
    x, y = awkward(*shape)
    expected = slow_dcor(x, y, exponent=exponent)
    assert dcor(x, y, exponent=exponent) ** 2 == pytest.approx(expected, abs=1e-12)
    expected = slow_dcor(x, y, True, exponent=exponent)
    assert dcor(x, y, bias_corrected=True, exponent=exponent) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("shape", [(9,), (256,), (257,), (530,), (40, 2), (60, 9)])
def test_dcor_matches_its_definition(awkward, shape):
    x, y = awkward(*shape)
    assert dcor(x, y) ** 2 == pytest.approx(slow_dcor(x, y), abs=1e-12)


@pytest.mark.parametrize(("dim", "tolerance"), [(1, 1e-12), (3, 1e-7)])
def test_corrected_dcor_matches_its_definition_in_high_precision(awkward, dim, tolerance):
    x, y = awkward(24, dim)
    with mpmath.workdps(50):
        expected = slow_dcor(x, y, True, mpmath.mpf)
    assert dcor(x, y, bias_corrected=True) == pytest.approx(expected, abs=tolerance)


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-50, 50)), min_size=2, max_size=40))
def test_dcor_matches_its_definition_on_any_small_integers(rows):
    x, y = np.transpose(rows)
    assert dcor(x, y) ** 2 == pytest.approx(slow_dcor(x, y), abs=1e-12)


@pytest.mark.parametrize("corrected", [False, True])
def test_a_column_scores_as_a_vector_along_a_line_does(corrected):
    x, y = np.random.default_rng(1).standard_t(2, size=(2, 5000))
    expected = dcor(np.outer(x, [3, -4]), y, bias_corrected=corrected)
    assert dcor(x, y, bias_corrected=corrected) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (10**9 * np.arange(100), 10**9 * (np.arange(100) - 50) ** 2, 0.492631),
        (np.arange(100, dtype=np.uint8), (7 * np.arange(100) % 100).astype(np.uint8), 0.142450),
        (2**60 + np.arange(100), np.arange(100), 1),
    ],
)
def test_dcor_takes_integers_of_any_width(x, y, expected):
    assert dcor(x, y) == pytest.approx(expected, abs=5e-7)


def test_dcor_takes_booleans_and_single_precision(base):
    x, y, _ = base
    assert dcor(x > 0.5, y > 0.8) == pytest.approx(0.519808, abs=5e-7)
    assert dcor(np.float32(x + 1000), np.float32(y + 1000)) == pytest.approx(0.70182, abs=1e-5)


def test_dcor_of_binary_data_is_the_size_of_their_correlation_at_any_n():
    x, y = np.random.default_rng(2).choice([0.1, 0.7], size=(2, 300_000))
    assert dcor(x, y) == pytest.approx(abs(np.corrcoef(x, y)[0, 1]), abs=1e-10)


@pytest.mark.parametrize("x", [np.eye(12)[0], np.eye(12)])
def test_corrected_dcor_is_zero_where_u_centring_leaves_nothing(x):
    assert dcor(x, np.arange(12) ** 2, bias_corrected=True) == 0


def test_corrected_dcor_refuses_three_rows():
    with pytest.raises(NotApplicable, match="4 rows"):
        dcor([1, 2, 3], [1, 3, 2], bias_corrected=True)
