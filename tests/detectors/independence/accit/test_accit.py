import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import depbench as db
from depbench.core.pairs import Pairs
from depbench.detectors.independence.accit import accit
from depbench.detectors.independence.accit.bayes_factors import bayes_constants
from depbench.detectors.independence.accit.blocks import LEADING, PEAK, STEPS, prior
from depbench.detectors.independence.accit.families import RANKS, VALUES
from depbench.detectors.independence.accit.vector_features import GROUPS, vector_of
from depbench.detectors.independence.accit.vectors import BLOCKS, joint_terms
from depbench.detectors.independence.accit.weights import COEFFICIENTS


def slow_levels(values):
    offset = 2 * stats.rankdata(values) - len(values) - 1
    return stats.rankdata(np.sign(offset) * np.ceil(np.abs(offset) * 32 / len(values)), "dense") - 1


def slow_traits(values):
    sizes, untied = np.bincount(slow_levels(values)), min(len(values), 64)
    kept, level = min(len(sizes) / untied, 1), slow_features(values)[:, VALUES]
    pile = 2 * max(sizes.max() / len(values) - 2 / untied, 0)
    shape = np.tanh([abs(stats.skew(level)), np.log(stats.kurtosis(level, fisher=False) / 3)])
    return [np.sqrt(1 - kept), -np.log(kept) / 3, pile, *shape]


def slow_features(values):
    """With orthonormal polynomials from repeated QR factorisations."""
    n, level = len(values), slow_levels(values)
    share = (stats.rankdata(level) - 0.5) / n
    low, high = np.sort(values)[[n // 10, n - 1 - n // 10]]
    low, high = (low, high) if low < high else (values.min(), values.max())
    clipped = np.clip((values - low) / (high - low) - 0.5, -1.5, 1.5)
    means = (np.bincount(level, clipped) / np.bincount(level))[level]

    def polynomials(nodes, degrees):
        nodes, roots = nodes[np.unique(level, return_index=True)[1]], np.sqrt(np.bincount(level))
        basis = roots[:, None]
        for _ in range(min(degrees, len(np.unique(nodes)) - 1)):
            grown, sizes = np.linalg.qr(np.column_stack([basis, nodes * basis[:, -1]]))
            if abs(sizes[-1, -1]) > 1e-6 * np.linalg.norm(basis[:, -1]):
                basis = grown
        rows = (basis[:, 1:] / roots[:, None])[level]
        return np.pad(rows, [(0, 0), (0, degrees - rows.shape[1])])

    def orthonormal(*functions):
        basis = np.ones((n, 1)) / np.sqrt(n)
        for each in functions:
            rest = each - basis @ np.linalg.lstsq(basis, each)[0]
            alive = np.linalg.norm(rest) > 1e-6 * np.sqrt(n)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest) if alive else 0 * rest])
        return basis[:, 1:]

    offset = means - np.median(means)
    bell = np.exp(-1.5 * offset**2)
    gaps = np.diff(np.unique(means))
    fastest = 0.500001 / gaps[gaps > 1e-6].min() if level.max() >= 7 else 0
    angles = [2 * np.pi * each * means * (each <= fastest) for each in np.arange(2, 41) * 0.4]
    return np.hstack(
        [
            polynomials(share**0.14 - (1 - share) ** 0.14, 1),
            orthonormal(offset * bell, bell),
            polynomials(means, 3),
            polynomials(np.sin(np.pi * np.clip(0.8 * means, -0.5, 0.5)), 8),
            *(orthonormal(np.cos(each), np.sin(each)) for each in angles),
            polynomials(np.cos(np.pi * share), 32),
        ]
    )


def slow_accit(x, y):
    n, first, second, logs = len(x), slow_features(x), slow_features(y), [0]
    rows, traits = np.log(np.clip(n, 20, 1100) / 80), [slow_traits(x), slow_traits(y)]
    inputs = [1, rows, *traits[0], *traits[1]], [1, rows, *traits[1], *traits[0]]
    blocks = prior(n).blocks
    weights = special.softmax([np.dot(COEFFICIENTS[k.form], inputs[k.mirrored]) for k in blocks])
    for block, weight in zip(blocks, weights, strict=True):
        matrix = first[:, block.x].T @ second[:, block.y]
        shape = [f[:, k].any(0).sum() for f, k in ((first, block.x), (second, block.y))]
        (fewer, more), explained = sorted(shape), np.square(matrix).sum()
        if block.kind == STEPS:  # An analysis of variance.
            response = np.hstack([first[:, block.x], second[:, block.y]])[:, 0]
            level = slow_levels(y if block.mirrored else x)
            fitted = (np.bincount(level, response) / np.bincount(level))[level]
            fewer, more, explained = int(response.any()), level.max(), fitted @ fitted
        if fewer and block.kind == PEAK:
            fewer, more, explained = 1, 2, np.square(matrix).reshape(-1, 2).sum(1).max()
        if fewer and block.kind == LEADING:
            explained = min(np.linalg.norm(np.linalg.svdvals(matrix), 8) ** 2, 1)
            fewer, more = 1, min(1.5 * sum(shape) - 1, n - 2)
        if fewer and more < n - 1:
            entries = fewer * more
            g = (4 + 2.5 * np.sqrt(2 * entries / max(1 - more / (n - 1), 0.05))) / entries
            # Liang et al.'s form of Zellner's Bayes factor, once for each response.
            log = (n - 1 - more) * np.log1p(g) - (n - 1) * np.log1p(g * (1 - explained / fewer))
            sides = first[:, block.x], second[:, block.y]
            squares = [
                n * np.square(f[:, : 2 if block.kind == PEAK else None]).sum(1) for f in sides
            ]
            dispersion = 1 + np.prod([s.var() / max(s.mean(), 1) for s in squares]) / (2 * n)
            logs.append(np.log(weight) + fewer * log / 2 / dispersion)
    for values, features in ((x, second), (y, first)):
        cosine = np.sqrt(n) * features[:, RANKS]
        sums = [cosine[values == v].sum() / np.sqrt(np.sum(values == v)) for v in np.unique(values)]
        if len(sums) >= 8:
            z = np.dot(sums[1:], sums[:-1]) / np.sqrt(len(sums) - 1)
            logs.append(np.log(0.005) + stats.norm.logpdf(z, 3) - stats.norm.logpdf(z))
    return special.logsumexp(logs)


KINDS = {
    "continuous": lambda v: v,
    "rounded": np.round,
    "binary": np.sign,
    "mostly zero": lambda v: np.maximum(v - np.quantile(v, 0.7), 0),
    "heavy tails": lambda v: v**7,
}


@pytest.mark.parametrize("n", [7, 33, 100, 300, 1100, 5500])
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


@pytest.mark.parametrize("dims", [(3, 2), (9, 7), (1, 14)])
def test_the_joint_blocks_equal_their_definition(dims):
    rng, n = np.random.default_rng(0), 120
    x, y = (vector_of(rng.standard_t(5, size=(n, dim))) for dim in dims)
    order, expected = rng.permutation(n), []
    for block in BLOCKS:
        a, b = x.groups[GROUPS.index(block.x)], y.groups[GROUPS.index(block.y)]
        squares = np.square(a.features @ b.features[:, order].T / n).ravel()
        if block.sparse:
            first, second, uneven = 1.0, 1.0, a.alone * b.alone
        else:
            first, second, uneven = a.rank, b.rank, a.together * b.together
            squares = np.array([squares.mean() * first * second]) if len(squares) else squares
        slope, power, offset = bayes_constants(first, second, n, uneven)
        factors = np.exp(offset) * (1 - slope * squares) ** -power
        expected.append(0.74 * block.weight * factors.sum() / max(len(factors), 1))
    np.testing.assert_allclose(np.exp(joint_terms(x, y, order[None])[0]), expected, rtol=1e-9)


@pytest.mark.parametrize(("n", "dim"), [(50, 1), (50, 3), (5500, 1)])
def test_permuted_pairs_equal_permuted_data(n, dim):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 1, n, dim))
    orders = np.array([rng.permutation(n) for _ in range(5)])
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


def test_the_dispersion_is_the_variance_of_a_block_over_permutations():
    # 20,000 permutations give this variance to about 3%, and the formula drops terms of order 1/n.
    rng = np.random.default_rng(0)
    columns = np.maximum(rng.normal(size=(2, 200)) - 0.8, 0)
    a, b = (slow_features(each)[:, RANKS : RANKS + 5] for each in columns)
    sums = [199 * np.square(a.T @ rng.permutation(b)).sum() for _ in range(20_000)]
    uneven = np.prod([np.var(200 * np.square(each).sum(1)) / 5 for each in (a, b)])
    assert uneven / 400 > 0.5
    assert np.var(sums) / (2 * 25) == pytest.approx(1 + uneven / 400, rel=0.12)


def test_a_constant_or_duplicated_column_does_no_harm():
    x, noise = np.random.default_rng(0).normal(size=(2, 60, 1))
    wide = np.hstack([x, x, np.ones_like(x)])
    assert db.independence_test(wide, x + noise, "accit", rng=0).pvalue == 0.001
    assert accit(np.ones((60, 20)), wide) == 0


@pytest.mark.parametrize("rounding", [-1e-15, 0.0, 1e-15])
def test_features_that_fit_any_order_of_the_rows_give_no_evidence(rounding):
    assert bayes_constants(2.0 + rounding, 1.0, 3, 0.0)[2] == -np.inf
