import numpy as np
import pytest

from depbench.numerics.cca import principal, svd, triangular


@pytest.mark.parametrize("shape", [(40, 3), (2049, 1), (2560, 7), (20_001, 64)])
def test_a_triangular_factor_keeps_the_inner_products_however_it_is_blocked(shape):
    tall = np.random.default_rng(0).standard_normal(shape)
    factor = triangular(tall)
    assert factor.shape == (shape[1], shape[1])
    np.testing.assert_allclose(factor.T @ factor, tall.T @ tall, atol=1e-9)


def test_svd_recovers_when_the_fast_driver_fails(monkeypatch):
    def fail(*args, **options):
        raise np.linalg.LinAlgError

    monkeypatch.setattr(np.linalg, "svd", fail)
    assert svd(np.diag([3.0, 4.0]))[1] == pytest.approx([4, 3])


@pytest.mark.parametrize("phase", [0, 1j])
@pytest.mark.parametrize("smallest", [0.5, 0.011, 1e-3, 1e-9, 0])
@pytest.mark.parametrize("wide", [False, True])
def test_the_principal_components_of_a_table_are_those_that_it_was_made_of(wide, smallest, phase):
    real, imaginary = np.random.default_rng(0).standard_normal((2, 3000, 3))
    drawn = real + phase * imaginary
    left, right = np.linalg.qr(drawn).Q, np.linalg.qr(drawn[:3]).Q
    expected = np.array([1, 0.7, smallest])
    left, right = (right, left.T) if wide else (left, right)
    basis, values = principal(left * expected @ right)
    np.testing.assert_allclose(values, expected[expected > 0], atol=1e-13, rtol=0)
    np.testing.assert_allclose(basis.conj().T @ basis, np.eye(len(values)), atol=1e-10)
    np.testing.assert_allclose(abs(basis.conj().T @ left).diagonal(), 1, atol=1e-6)
