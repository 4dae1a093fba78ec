"""A function in R is a detector like one in Python."""

import pickle
import sys

import numpy as np
import pytest
import scipy

import depbench as db
from depbench.registry.resolve import resolve_detector

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("r")]
SCENARIO = "fading[n=10]"
X, NOISE = np.random.default_rng(0).normal(size=(2, 40, 3))
Y = X[:, :2] ** 2 + NOISE[:, :2]
RIVALS = """
dcor <- function(x, y, index = 1) energy::dcor(x, y, index)
htest <- function(x, y, method = c("pearson", "kendall")) {
  cor.test(x, y, method = match.arg(method))
}
as_list <- function(x, y) list(n = nrow(x), p.value = htest(x, y)$p.value, statistic = 2)
as_vector <- function(x, y) with(htest(x, y), c(statistic = statistic, p.value = p.value))
p_alone <- function(x, y) list(p.value = htest(x, y)$p.value)
decides <- function(x, y) htest(x, y)$p.value < 0.5
add.up <- function(a, b, needed, nr.perm = -1, lambda = nrow(a), weights = c(1, 2), ...) {
  needed + nr.perm + lambda + sum(weights)
}
random <- function(x, y, faults = NULL, at = NULL) {
  if (x[1] %in% at) eval(str2lang(faults[x[1] == at])) else runif(1)
}
leaks <- function(x, y) { leaked <<- 1; library(splines); options(digits = 3); 0 }
"""


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    path = tmp_path_factory.mktemp("r") / "rivals.R"
    path.write_text(RIVALS)
    return path


def outputs(results):
    return results["fading"]["statistic"].values


def test_dcor_of_the_energy_package_equals_ours(rivals):
    for x, y in ((X, Y), (X[:, 0], Y[:, 0]), (X.round(), Y.round())):
        assert db.statistic(x, y, f"{rivals}:dcor") == pytest.approx(db.statistic(x, y, "dcor"))
    theirs = db.statistic(X, Y, f"{rivals}:dcor[index=0.5]")
    assert theirs == pytest.approx(db.statistic(X, Y, "dcor[exponent=0.5]"))


def test_parameters_come_from_the_arguments(rivals):
    assert db.statistic(X, Y, f"{rivals}:add.up[needed=0.5]") == 0.5 - 1 + 40 + 3
    assert (
        db.statistic(X, Y, f"{rivals}:add.up[needed=0,nr_perm=9,lambda_=2,weights=(1,2,3)]") == 17
    )
    with pytest.raises(db.InputError, match="needs a value for needed"):
        db.statistic(X, Y, f"{rivals}:add.up")
    with pytest.raises(db.InputError, match="Did you mean 'index'"):
        db.statistic(X, Y, f"{rivals}:dcor[indx=1]")


def test_every_form_of_answer_gives_its_pvalue(rivals):
    x, y = X[:, 0], Y[:, 0]
    expected = scipy.stats.pearsonr(x, y).pvalue
    for name in ("htest", "as_list", "as_vector", "p_alone"):
        assert db.independence_test(x, y, f"{rivals}:{name}").pvalue == pytest.approx(expected)
    kendall = scipy.stats.kendalltau(x, y, method="exact").pvalue
    chosen = db.independence_test(x, y, f"{rivals}:htest[method=kendall]")
    assert chosen.pvalue == pytest.approx(kendall)
    assert resolve_detector(f"{rivals}:decides").function(x, y) is bool(expected < 0.5)


def test_a_fault_costs_one_sample_and_each_trial_has_its_own_seed(rivals):
    faults = {
        "RError: no luck": "stop('no luck')",
        "called quit()": "quit()",
        "R ended with status 3": "base::quit('no', 3)",
        "returned NaN": "NA",
        "returned character of length 1": "'high'",
        "too few": "stop(errorCondition('too few', class = 'NotApplicable'))",
        "timeout of 3 s": "Sys.sleep(600)",
    }
    random = resolve_detector(f"{rivals}:random")
    clean = db.Study(random, SCENARIO, 10).run(jobs=1)
    assert len(np.unique(outputs(clean))) == 20
    at = tuple(clean.sample("fading", trial=k).x[0, 0] for k in range(len(faults)))
    faulty = random.with_params(faults=tuple(faults.values()), at=at)
    results = db.Study(faulty, SCENARIO, 9, timeout=3).run(jobs=1)
    messages = results.failures()["message"]
    assert [sum(key in each for each in messages) for key in faults] == [1] * len(faults)
    answered = np.isfinite(outputs(results))
    assert answered.sum() == 18 - len(faults)
    np.testing.assert_array_equal(outputs(results)[answered], outputs(clean)[..., :9][answered])


def test_files_do_not_see_each_other(rivals, tmp_path):
    (other := tmp_path / "other.r").write_text(
        "sees <- function(x, y) exists('leaked') + exists('leaks') + exists('bs') + "
        "(getOption('digits') != 7)"
    )
    sees = resolve_detector(f"{other}:sees")
    db.statistic(X, Y, f"{rivals}:leaks")
    assert sees(X, Y) == 0


def test_edits_are_seen_and_the_texts_travel(tmp_path):
    main, helper = tmp_path / "mine.R", tmp_path / "helper.R"
    main.write_text("source('helper.R')\nf <- function(x, y) K")
    helper.write_text("K <- 1")
    (tmp_path / "study.toml").write_text(f'detectors = ["mine.R:f"]\nscenarios = ["{SCENARIO}"]')
    study = db.Study.load(tmp_path / "study.toml", trials=2)

    def run():
        planned = study.plan(jobs=1, store=tmp_path / "store")
        return planned.total, outputs(planned.execute()).max()

    assert [run(), run()] == [(4, 1), (0, 1)]
    helper.write_text("K <- 2")
    assert run() == (4, 2)
    main.write_text("source('helper.R')\nf <- function(x, y) 3 * K")
    assert run() == (4, 6)
    sent = pickle.dumps(resolve_detector(f"{main}:f").function)
    main.unlink()
    helper.unlink()
    assert pickle.loads(sent)(X, Y) == 6


def test_a_worker_with_another_version_of_a_package_refuses(rivals):
    function = resolve_detector(f"{rivals}:dcor").function
    function.script.versions["energy"] = "0.1"
    with pytest.raises(db.InputError, match=r"version of energy is .* here, not 0.1"):
        pickle.loads(pickle.dumps(function))


def test_what_cannot_load_says_why(rivals, tmp_path, monkeypatch):
    (broken := tmp_path / "broken.R").write_text("f <- function(x, y) {")
    for selector, message in {
        f"{broken}:f": "Cannot load .*broken.R.*unexpected end",
        f"{rivals}:dcorr": "Did you mean 'dcor'",
        f"{rivals}": "Say which function",
        "absent.R:f": "There is no file absent.R",
    }.items():
        with pytest.raises(db.InputError, match=message):
            resolve_detector(selector)
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(db.InputError, match="needs R, which did not start: it was not found"):
        resolve_detector(f"{rivals}:dcor")
    monkeypatch.setitem(sys.modules, "rpy2", None)
    with pytest.raises(db.InputError, match="needs rpy2"):
        resolve_detector(f"{rivals}:dcor")
