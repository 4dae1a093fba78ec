import numpy as np
import pytest

from depbench.results.masks import count_true


@pytest.mark.parametrize("shape", [(3, 2, 1), (3, 2, 13), (0, 2, 8), (3, 2, 0), (1, 2, 70_001)])
def test_counting_bits_is_summing(shape):
    mask = np.random.default_rng(0).random(shape) < 0.99
    for each in (mask, mask[..., ::2], np.broadcast_to(True, shape)):
        np.testing.assert_array_equal(count_true(each), each.sum(-1), strict=True)
        np.testing.assert_array_equal(count_true(each, 2), each.sum((-2, -1)), strict=True)
