import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import depbench as db
from depbench.core.detector import Pairs
from depbench.detectors.independence.accit import accit
from depbench.numerics.adaptive.evidence import prior


def slow_features(values):
    """With orthonormal polynomials from repeated QR factorisations."""
    n = len(values)
    offset = 2 * stats.rankdata(values) - n - 1
    level = stats.rankdata(np.sign(offset) * np.ceil(np.abs(offset) * 32 / n), "dense") - 1
    share = (stats.rankdata(level) - 0.5) / n
    low, high = np.sort(values)[[n // 10, n - 1 - n // 10]]
    low, high = (low, high) if low < high else (values.min(), values.max())
    clipped = np.clip((values - low) / (high - low), -1, 2)
    means = (np.bincount(level, clipped) / np.bincount(level))[level]

    def polynomials(nodes, degrees):
        nodes, roots = nodes[np.unique(level, return_index=True)[1]], np.sqrt(np.bincount(level))
        basis = roots[:, None]
        for _ in range(min(degrees, len(np.unique(nodes)) - 1)):
            basis = np.linalg.qr(np.column_stack([basis, nodes * basis[:, -1]]))[0]
        rows = (basis[:, 1:] / roots[:, None])[level]
        return np.pad(rows, [(0, 0), (0, degrees - rows.shape[1])])

    score = share**0.14 - (1 - share) ** 0.14
    families = (means, 2), (score, 1), (np.cos(np.pi * share), 32)
    return np.hstack([polynomials(*each) for each in families])


def slow_accit(x, y):
    n, first, second, logs = len(x), slow_features(x), slow_features(y), [0]
    for block in prior(n).blocks:
        a, b = (f[:, k][:, f[:, k].any(0)] for f, k in ((first, block.x), (second, block.y)))
        fewer, more = sorted((a.shape[1], b.shape[1]))
        if fewer and more < n - 1:
            entries = fewer * more
            g = (4 + 2.5 * np.sqrt(2 * entries / max(1 - more / (n - 1), 0.05))) / entries
            unexplained = 1 - np.square(a.T @ b).sum() / fewer
            # Liang et al.'s form of Zellner's Bayes factor, once for each response.
            log = (n - 1 - more) * np.log1p(g) - (n - 1) * np.log1p(g * unexplained)
            logs.append(np.log(block.weight) + fewer * log / 2)
    for values, features in ((x, second), (y, first)):
        cosine = np.sqrt(n) * features[:, 3]
        sums = [cosine[values == v].sum() / np.sqrt(np.sum(values == v)) for v in np.unique(values)]
        if len(sums) >= 8:
            z = np.dot(sums[1:], sums[:-1]) / np.sqrt(len(sums) - 1)
            logs.append(np.log(0.015) + stats.norm.logpdf(z, 3) - stats.norm.logpdf(z))
    return special.logsumexp(logs)


KINDS = {
    "continuous": lambda v: v,
    "rounded": np.round,
    "binary": np.sign,
    "mostly zero": lambda v: np.maximum(v - np.quantile(v, 0.7), 0),
    "heavy tails": lambda v: v**7,
}


@pytest.mark.parametrize("n", [7, 33, 100, 300, 1100])
@pytest.mark.parametrize("kind", KINDS)
def test_accit_equals_its_definition(n, kind):
    x, noise = np.random.default_rng(n).normal(size=(2, n))
    x, y = KINDS[kind](x), np.sin(3 * x) + 2 * noise
    assert accit(x, y) == pytest.approx(slow_accit(x, y), rel=1e-8)


@given(st.integers(0, 99), st.integers(1, 4), st.integers(1, 14), st.sampled_from(list(KINDS)))
def test_accit_ignores_sides_signs_units_and_the_order_of_rows(seed, dim_x, dim_y, kind):
    rng = np.random.default_rng(seed)
    x = KINDS[kind](rng.normal(size=(90, dim_x)))
    y = rng.normal(size=(90, dim_y)) + np.tanh(x[:, :1])
    rows, units = rng.permutation(90), rng.choice([-1e-100, 3e100], dim_x)
    assert accit(y[rows], (x * units)[rows]) == pytest.approx(accit(x, y), rel=1e-7)


@pytest.mark.parametrize("dim", [1, 3])
def test_permuted_pairs_equal_permuted_data(dim):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 1, 50, dim))
    orders = np.array([rng.permutation(50) for _ in range(5)])
    scores = accit.score(accit.prepared(x), accit.prepared(y), Pairs.permuting(orders))
    np.testing.assert_allclose(scores, [accit(x[0], y[0, each]) for each in orders], rtol=1e-9)


@pytest.mark.parametrize("kind", [np.positive, lambda v: v > 3.5], ids=["continuous", "rare"])
def test_random_tables_have_the_law_of_permutations(kind):
    # Two samples of 400: a difference of 0.14 between their distribution functions has p = 0.001.
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 1, 50_000, 1))
    prepared = accit.prepared(1.0 * kind(x)), accit.prepared(y)
    tables = accit.shortcut(*prepared, 0, 0)(400, rng)
    orders = (rng.permutation(50_000)[None] for _ in range(400))
    permuted = [accit.score(*prepared, Pairs.permuting(each))[0] for each in orders]
    assert stats.ks_2samp(tables, permuted).statistic < 0.14


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (lambda x: -x, "y falls"),
        (lambda x: 1e6 * x**3, "y rises with x"),
        (lambda x: 2 * x**2, "y bends with x"),
        (lambda x: np.cos(7 * np.pi * x), "y rises and falls with x (resolution 16 × 1)"),
        (lambda x: 3 * np.sin(50 * np.pi * x), "y is alike at neighbouring values of x"),
    ],
)
def test_accit_says_what_it_found(shape, words):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 500)
    assert words in db.independence_test(x, shape(x) + rng.normal(size=500), "accit").finding


def test_the_picture_peaks_at_a_planted_cluster():
    x, y = np.random.default_rng(0).random((2, 3000))
    x[:150], y[:150] = 0.2 + x[:150] / 50, 0.7 + y[:150] / 50
    result = db.independence_test(x, y, "accit", n_resamples=19)
    peak = np.unravel_index(result.evidence.density.argmax(), result.evidence.density.shape)
    where = [edges[at] for edges, at in zip(result.evidence.edges, peak, strict=True)]
    assert where == pytest.approx([0.22, 0.7], abs=0.04)
    assert "Where it lies" in [each.get_title() for each in result.plot().axes]


def test_accit_names_the_columns_of_vectors():
    x, y = np.random.default_rng(0).normal(size=(2, 200, 4))
    y[:, 2] += 2 * np.cos(5 * x[:, 1])
    finding = db.independence_test(x, y, "accit", n_resamples=19).finding
    assert finding.startswith("column 3 of y rises and falls with column 2 of x")


def test_a_constant_or_duplicated_column_does_no_harm():
    x, noise = np.random.default_rng(0).normal(size=(2, 60, 1))
    wide = np.hstack([x, x, np.ones_like(x)])
    assert db.independence_test(wide, x + noise, "accit", rng=0).pvalue == 0.001
    assert accit(np.ones((60, 20)), wide) == 0
