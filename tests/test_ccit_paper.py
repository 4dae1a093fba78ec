"""De Cabrera and Riba's claims, at a size that is quick. docs/papers/ccit.md has the full runs.

At 1,000 trials a power has a standard error of about 0.03 or less, the threshold's share included.
The gaps that are asserted are 0.1 or more, and are paired.
"""

import numpy as np
import pytest

import depbench as db
from depbench.views.papers.ccit import true_information

DETECTORS = ["genie", "ccit", "ccit2", "dcor", "hsic"]
# From a separate, plain implementation of the definitions, at 20,000 trials.
POWER = {
    (1, 0.125): [0.97, 0.80, 0.79, 0.90, 0.75],
    (2, 0.5): [0.98, 0.90, 0.90, 0.17, 0.47],
    (3, 4): [1.00, 0.98, 0.98, 0.06, 0.11],
}
# In nats at SNR 1, 8 and 64, from 10^6 draws, whose standard error is about 0.001.
INFORMATION = {1: [0.294, 1.085, 2.085], 2: [0.083, 0.600, 1.466], 3: [0.003, 0.110, 0.689]}


def run(detectors, points, trials):
    scenarios = {str(point): "fading[model={},snr={}]".format(*point) for point in points}
    return db.Study(detectors, scenarios, trials).run(jobs=1, progress=False)


def power(results, point):
    return results.scores(str(point))["score"].to_series()


@pytest.fixture(scope="module")
def results():
    return run([*DETECTORS, "ccit[alpha=0.0001]", "ccit[alpha=0.01]"], POWER, 1000)


@pytest.mark.parametrize("point", POWER)
def test_power_agrees_with_a_separate_implementation(results, point):
    # The interval is about two standard errors on each side; 0.01 is for the reference's own error.
    scores = results.scores(str(point)).sel(detector=DETECTORS)
    assert (abs(scores["score"] - POWER[point]) <= scores["high"] - scores["low"] + 0.01).all()


@pytest.mark.parametrize("point", POWER)
def test_ccit2_is_close_to_ccit(results, point):
    found = power(results, point)
    assert found["ccit2"] == pytest.approx(found["ccit"], abs=0.05)


def test_dcor_leads_ccit_on_linear_data_and_trails_it_on_uncorrelated_data(results):
    linear, uncorrelated = power(results, (1, 0.125)), power(results, (2, 0.5))
    assert linear["dcor"] > linear["ccit"]
    assert uncorrelated["ccit"] > max(uncorrelated["dcor"], uncorrelated["hsic"]) + 0.2


def test_a_smaller_alpha_helps_on_linear_data_and_hurts_on_uncorrelated_data(results):
    linear, uncorrelated = power(results, (1, 0.125)), power(results, (2, 0.5))
    assert linear["ccit[alpha=0.0001]"] > linear["ccit"] > linear["ccit[alpha=0.01]"]
    assert uncorrelated["ccit[alpha=0.0001]"] < uncorrelated["ccit"] - 0.5


def test_mic_and_mid_suffer_most_from_noise():
    # The gap is about 0.55, and its standard error at 200 trials about 0.07.
    found = power(run(["ccit", "dcor", "hsic", "mic", "mid"], [(1, 0.125)], 200), (1, 0.125))
    assert found[["mic", "mid"]].max() < found[["ccit", "dcor", "hsic"]].min() - 0.2


@pytest.mark.parametrize("model", INFORMATION)
def test_the_figures_mutual_information_is_the_true_one(model):
    found = [true_information(model, snr) for snr in (1, 8, 64)]
    assert found == pytest.approx(INFORMATION[model], abs=0.005)


def test_the_mutual_information_of_model_1_is_the_papers_formula():
    for snr in (0.125, 3, 64):
        formula = np.log(1 + 4 * snr**2 / (1 + 4 * snr)) / 2
        assert true_information(1, snr) == pytest.approx(formula, abs=1e-5)


@pytest.mark.parametrize("point", POWER)
def test_the_genie_estimates_the_mutual_information(results, point):
    values = results[str(point)]["statistic"].sel(detector="genie", hypothesis="dependent").values
    error = values.std() / np.sqrt(len(values))
    assert values.mean() == pytest.approx(true_information(*point), abs=4 * error)
