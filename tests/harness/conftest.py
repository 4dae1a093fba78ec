import pytest
import xarray as xr


@pytest.fixture
def assert_same():
    """Two results are identical, timings aside."""

    def check(first, second):
        assert list(first) == list(second)
        for label in first:
            xr.testing.assert_identical(*(r[label].drop_vars("seconds") for r in (first, second)))

    return check
