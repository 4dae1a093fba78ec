import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depbench.inference.description.bins import binned
from depbench.inference.description.forms import Form, describe, describe_pairs

shapes = st.sampled_from(
    [
        np.positive,
        np.round,
        np.sign,
        np.square,
        np.zeros_like,
        lambda v: v.clip(0),
        lambda v: np.sin(5 * v),
        lambda v: np.where(v > 0.5, np.nan, v),
    ]
)


@settings(max_examples=300)
@given(
    st.integers(0, 99),
    st.sampled_from([2, 3, 7, 50, 400]),
    st.tuples(shapes, shapes, shapes),
    st.sampled_from([0, 0.3]),
    st.tuples(st.booleans(), st.booleans()),
)
def test_a_pair_has_the_same_form_alone_and_in_a_screen_of_shuffled_rows(
    seed, n, shapes, noise, category
):
    rng = np.random.default_rng(seed)
    z, error = rng.normal(size=(2, n))
    x, y = shapes[0](z), shapes[1](shapes[2](z) + noise * error)
    columns = binned(np.stack([x, y])[:, rng.permutation(n)], category)
    (record,) = describe_pairs(columns, [0], [1], [True])
    expected = [record[name].item() for name in Form._fields]
    assert list(describe(x, y, category)) == pytest.approx(expected, rel=1e-6, abs=1e-6)
