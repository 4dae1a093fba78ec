"""The adapters give the peers' own answers, and let no state leak."""

import sys
from dataclasses import replace

import hyppo
import numpy as np
import pytest
from depbench_adapters.peers import compiled_once
from hyppo import independence, tools

import depbench as db
from depbench import registry
from depbench.conformance import cases, cases_of
from depbench.core.sample import Sample
from depbench.registry.resolve import resolve_detector, resolve_scenario

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]
ADAPTERS = [
    each.with_params(trees=3) if name == "hyppo.kmerf" else each
    for name, each in registry.detectors.entries().items()
    if name.startswith(("hyppo.", "dcor."))
]


def cheap(detector):
    """Few rows; and without 1,200 forests or kernel matrices for a p-value shared with Dcorr."""
    slow = detector.name in ("hyppo.kmerf", "hyppo.hsic")
    return replace(detector, max_n=50, pvalue=None if slow else detector.pvalue)


test_adapter = cases(*map(cheap, ADAPTERS))


@pytest.mark.parametrize(
    ("detector", "name"),
    [(each, name) for each in ADAPTERS for name in each.waivers],
    ids=lambda each: getattr(each, "name", each),
)
def test_each_waiver_is_needed(detector, name):
    every = cases_of(replace(cheap(detector), waivers={}), "independence")
    assert [each.judge().status for each in every if each.name == name] == ["failed"]


@pytest.mark.parametrize("dim", [1, 3])
def test_statistics_and_pvalues_are_the_peers(dim):
    with compiled_once("dcor"):
        import dcor

    x, y = np.random.default_rng(0).normal(size=(2, 40, dim))
    y += x**2
    for name, test in {
        "dcorr": independence.Dcorr(),
        "hsic": independence.Hsic(),
        "maxmargin": independence.MaxMargin("dcorr"),
    }.items():
        detector = resolve_detector(f"hyppo.{name}")
        statistic = detector(x, y)
        assert (statistic, detector.own_pvalue(Sample(x, y), statistic)) == pytest.approx(
            test.test(x, y)
        )
    for name in ("MGC", "HHG", "RV", "CCA"):
        expected = getattr(independence, name)().statistic(x, y)
        assert db.statistic(x, y, f"hyppo.{name.lower()}") == pytest.approx(expected)
    assert db.statistic(x, y, "dcor.dcor") == pytest.approx(
        dcor.distance_correlation(x, y, method="naive")
    )


@pytest.mark.parametrize("name", ["hyppo.mgc", "hyppo.hhg", "hyppo.dcorr", "dcor.dcor"])
def test_matrices_too_large_are_refused(name):
    x, y = np.random.default_rng(0).random((2, 50_000, 2))
    with pytest.raises(db.NotApplicable, match="at most"):
        db.statistic(x, y, name)


@pytest.mark.parametrize(("dim", "noise"), [(1, True), (1, False), (2, False), (5, True)])
@pytest.mark.parametrize("name", tools.SIMULATIONS)
def test_simulations_are_hyppos_to_the_last_bit(name, dim, noise):
    scenario = resolve_scenario(f"hyppo.{name}[dim={dim},n=30]")
    options = {"noise": noise} if "noise" in scenario.parameters else {}
    x, y, _ = scenario.with_params(**options).draw(np.random.default_rng(5), 3)

    own = np.random.get_bit_generator()
    np.random.set_bit_generator(np.random.PCG64(5))
    try:
        expected = [tools.indep_sim(name, 30, dim, **options) for _ in range(3)]
    finally:
        np.random.set_bit_generator(own)
    assert np.array_equal(x, [each[0] for each in expected])
    assert np.array_equal(y, [each[1] for each in expected])
    assert scenario.independent == (name == "multimodal_independence")


@pytest.mark.parametrize("absent", ["hyppo", "hyppo.causal"], ids=["missing", "before 0.5.2"])
def test_hyppos_tests_name_their_extra(absent, monkeypatch):
    monkeypatch.setitem(sys.modules, absent, None)
    monkeypatch.delattr(hyppo, "causal")
    with pytest.raises(db.NotApplicable, match="extra hyppo"):
        db.statistic(np.arange(9), np.arange(9), "hyppo.dcorr")


@pytest.mark.parametrize("name", tools.SIMULATIONS)
def test_no_simulation_ties_its_values_to_the_row_number(name):
    # If both sides did, then two separate draws would still be dependent.
    for view in resolve_scenario(f"hyppo.{name}[n=10]").draw(np.random.default_rng(0), 200)[:2]:
        ranks = view[..., 0].argsort(axis=1).argsort(axis=1)
        assert ranks.mean(axis=0) == pytest.approx(4.5, abs=1)  # Five standard errors.
