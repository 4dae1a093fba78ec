"""Inputs on which other packages go wrong, for every built-in independence detector."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import depbench as db

i = np.arange(100)


def score(x, y, detector):
    return db.statistic(x, y, detector, rng=0)


def run(x, y, detector):
    return db.independence_test(x, y, detector, n_resamples=99, rng=0)


@pytest.mark.parametrize("shift", [1e7, 1e9])
def test_an_offset_changes_nothing_but_the_precision_left(base, detector, shift):
    x, y = (each + shift for each in base)
    assert score(x, y, detector) == pytest.approx(score(*base, detector), rel=1e-6)
    assert run(x, y, detector).pvalue == run(*base, detector).pvalue


@pytest.mark.parametrize("units", [(1e-200, 1e-200), (1e200, 1e200), (1, 1000)])
def test_units_change_nothing(base, detector, units):
    scaled = run(base[0] * units[0], base[1] * units[1], detector)
    plain = run(*base, detector)
    assert scaled.statistic == pytest.approx(plain.statistic, rel=1e-6)
    assert scaled.pvalue == plain.pvalue


def typed_samples(x, y):
    return {
        "int64": (10**9 * i, 10**9 * (i - 50) ** 2, 0.492631),
        "uint8": (i.astype(np.uint8), (7 * i % 100).astype(np.uint8), 0.142450),
        "bool": (x > 0.5, y > 0.8, 0.519808),
        "float32": (np.float32(x + 1000), np.float32(y + 1000), 0.70182),
    }


@pytest.mark.parametrize("kind", ["int64", "uint8", "bool", "float32"])
def test_any_type_scores_as_its_values_do(base, detector, kind):
    x, y, dcor = typed_samples(*base)[kind]
    assert score(x, y, detector) == score(x.astype(float), y.astype(float), detector)
    assert score(x, y, "dcor") == pytest.approx(dcor, abs=5e-6)


@pytest.mark.parametrize(
    "stamps", [2**60 + i, (2**60 + i).astype("datetime64[ns]"), pd.array(2**60 + i, dtype="Int64")]
)
def test_nanosecond_time_stamps_keep_their_digits(detector, stamps):
    assert score(stamps, i, detector) == score(i, i, detector)


@pytest.mark.parametrize("unit", ["D", "s", "ns", "Python's, from 1659"])
def test_a_detector_gets_dates_in_microseconds_whatever_their_unit(unit):
    def span(x, y):
        return np.ptp(x)

    days = np.arange(10)
    old = (np.datetime64("1659-01-01") + days).tolist()
    dates = old if "1659" in unit else (np.datetime64("2024-01-01") + days).astype(f"M8[{unit}]")
    assert db.statistic(dates, days, span) == 9 * 86_400 * 10**6


@pytest.mark.parametrize("dtype", ["Int64", object])
def test_time_stamps_keep_their_digits_beside_a_missing_one(dtype):
    stamps = pd.Series([None, *(2**60 + i[1:]).tolist()], dtype=dtype)
    assert db.statistic(stamps, i, "dcor", nan_policy="omit") == pytest.approx(1)


def test_a_constant_scores_zero_with_p_one(base, detector):
    for x, y in (base[0], np.full(100, 0.1)), (np.full(100, 0.1), base[1]):
        result = run(x, y, detector)
        assert (score(x, y, detector), result.statistic, result.pvalue) == (0, 0, 1)


@pytest.mark.parametrize("call", [db.statistic, db.independence_test, db.estimate_order])
@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, r"y has a missing .* row 7.*nan_policy"), (-np.inf, "y has an infinite .* row 7")],
)
def test_a_value_that_is_not_finite_is_an_error_with_its_place(base, call, value, message):
    with pytest.raises(db.InputError, match=message):
        call(base[0], np.where(i == 7, value, base[1]))


def test_row_order_does_not_pass_for_dependence(detector):
    assert run(i >= 50, i % 50, detector).pvalue > 0.05


def test_p_is_one_when_all_permutations_tie(detector):
    if detector.name in ("xi", "ksg", "adp", "beast"):
        pytest.skip("breaks ties at random")
    x, y = np.repeat([0.1, 0.7], 6), np.repeat([1.1, 0.3], [1, 11])
    for shift in 0, 6:
        assert run(x, np.roll(y, shift), detector).pvalue == 1


def test_a_median_distance_of_zero_is_finite_and_free_of_units(base, detector):
    x = (i >= 80).astype(float)
    plain = score(x, base[1], detector)
    assert np.isfinite(plain)
    assert score(1000 * x, base[1], detector) == pytest.approx(plain, rel=1e-6)


def test_no_state_is_kept_between_calls(base, detector):
    first = run(*base, detector)
    run(base[0][:40], base[1][:40], detector)
    db.independence_test(*base, detector, n_resamples=19, rng=1)
    if not detector.univariate:
        run(np.column_stack(base), np.column_stack(base) ** 2, detector)
    again = run(*base, detector)
    assert again.to_dict() == first.to_dict()
    assert np.array_equal(again.null, first.null)
    assert first.statistic == score(*base, detector)


@pytest.mark.parametrize("wrap", [list, pd.Series, pd.DataFrame, xr.DataArray])
def test_lists_pandas_and_xarray_are_accepted(base, detector, wrap):
    assert score(*map(wrap, base), detector) == score(*base, detector)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (i, i[:99], "100 rows and y has 99"),
        ([1.0], [2.0], "needs at least"),
        ([], [], "at least one row"),
        (i, [*range(99), "ten"], "text 'ten' in row 99"),
        (np.ones((100, 2, 2)), i, "shape"),
    ],
)
def test_unusable_input_is_an_error_that_names_the_cause(detector, x, y, message):
    for call in score, run:
        with pytest.raises(db.InputError, match=message):
            call(x, y, detector)


def test_what_a_detector_cannot_take_is_refused(base, detector):
    if not detector.complex:
        with pytest.raises(db.NotApplicable, match="complex"):
            run(base[0] + 1j * base[1], i, detector)
    if detector.univariate:
        with pytest.raises(db.NotApplicable, match="one column"):
            run(np.column_stack(base), i, detector)


def test_a_large_sample_needs_no_square_matrix_or_is_refused(detector):
    x = np.random.default_rng(0).normal(size=100_000)
    score(x[:50], x[:50], detector)
    if detector.name in ("mic", "mice"):  # Their full grids would take seconds here.
        detector = detector.with_params(alpha=0.3)
    if (detector.max_n or len(x)) < len(x):
        with pytest.raises(db.NotApplicable, match="at most"):
            score(x, x, detector)
        return
    tracemalloc.start()
    try:
        assert np.isfinite(score(x, x + np.roll(x, 1), detector))
        assert tracemalloc.get_traced_memory()[1] < 200 * x.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("other", [lambda y: y, lambda y: y.to_pandas()], ids=["xarray", "pandas"])
def test_xarray_rows_in_another_order_are_never_paired_by_position(other):
    x = xr.DataArray([1.0, 2, 4, 8], coords={"day": [10, 11, 12, 13]})
    assert db.statistic(x, other(2 * x), "pearson") == pytest.approx(1)
    with pytest.raises(db.InputError, match="different order"):
        db.statistic(x, other(2 * x[::-1]), "pearson")
