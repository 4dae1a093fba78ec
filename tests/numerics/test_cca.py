import numpy as np
import pytest

from depbench.numerics.cca import triangular


@pytest.mark.parametrize("shape", [(40, 3), (2049, 1), (2560, 7), (20_001, 64)])
def test_a_triangular_factor_keeps_the_inner_products_however_it_is_blocked(shape):
    tall = np.random.default_rng(0).standard_normal(shape)
    factor = triangular(tall)
    assert factor.shape == (shape[1], shape[1])
    np.testing.assert_allclose(factor.T @ factor, tall.T @ tall, atol=1e-9)
