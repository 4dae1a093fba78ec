"""The answers of the authors' own programs, on the synthetic cases in ``reference``."""

import json
from pathlib import Path

import numpy as np
import pytest

from depbench.detectors.order.pca_cca import pca_cca1, pca_cca2, pca_cca3
from depbench.numerics.cca import components

FOLDER = Path(__file__).with_name("reference")
CASES = json.loads((FOLDER / "reference.json").read_text())["cases"]


def cases_with(key):
    return pytest.mark.parametrize("name", [name for name, case in CASES.items() if key in case])


def load(name):
    with np.load(FOLDER / CASES[name]["file"]) as arrays:
        return arrays["x"], arrays["y"], CASES[name]


@cases_with("detector3")
@pytest.mark.parametrize("search", ["equal", "grid"])
def test_pca_cca_finds_the_authors_orders_and_ranks(name, search):
    x, y, case = load(name)
    for key, detector in {
        "detector1_pfa_0.01": pca_cca1.with_params(p_fa=0.01),
        "detector1_pfa_0.005": pca_cca1,
        "detector2": pca_cca2,
        "detector3": pca_cca3,
    }.items():
        count = detector(x, y, search=search, r_max=case["r_max"], center=False)
        found = {"order": count.order, "rank_x": count.ranks[0], "rank_y": count.ranks[1]}
        assert found == case[key][search], key


@cases_with("pca_canonical_correlations_at_r_max")
def test_canonical_correlations_are_the_authors(name):
    x, y, case = load(name)
    found = components(x, y, center=False).correlations(case["r_max"], case["r_max"])
    assert found == pytest.approx(case["pca_canonical_correlations_at_r_max"], abs=1e-10)
