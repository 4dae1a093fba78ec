import numpy as np
import pandas as pd
import pytest

import depbench as db


@pytest.fixture
def frame():
    x, noise, other = np.random.default_rng(0).normal(size=(3, 80))
    other[:5] = np.nan
    return pd.DataFrame({"<b>x": x, "other": other, "y": x**2 + noise / 9, "site": ["a", "b"] * 40})


def test_the_panel_screens_and_opens_on_the_strongest_pair(frame, html_of):
    panel = db.explore(frame, "dcor", detectors=["pearson"], rng=0)
    assert panel.wait().equals(db.screen(frame, "dcor", rng=0))
    verdicts = panel.verdicts().set_index("detector")
    for name in ("dcor", "pearson"):
        test = db.independence_test(frame["<b>x"], frame["y"], name, rng=0)
        assert verdicts.loc[name, ["statistic", "pvalue"]].tolist() == [test.statistic, test.pvalue]
    assert "Left out as text: site" in html_of(panel)
    assert "<b>" not in html_of(panel)


@pytest.mark.parametrize("against", [None, "y"])
def test_each_cell_of_the_map_leads_to_its_own_pair(frame, against):
    panel = db.explore(frame, "dcor", detectors=[], against=against, rng=0)
    panel.wait()
    targets = panel._map.content.chart.targets
    assert len(targets) == (2 if against else 6)
    for target in targets:
        panel._map._handle_custom_msg({"click": target.click}, [])
        statistic, rows = panel.verdicts().loc[0, ["statistic", "n"]]
        assert f"statistic {statistic:.3g}," in target.tip
        assert rows == (75 if "other" in target.tip else 80)


def test_one_detectors_error_leaves_the_other_verdicts(frame, html_of):
    def broken(x, y):
        raise ValueError("no luck")

    panel = db.explore(frame, "pearson", detectors=[broken], rng=0).choose("y", "other")
    assert panel.verdicts()["pvalue"].notna().tolist() == [True, False]
    assert "no luck" in html_of(panel)


def test_a_screen_that_fails_says_why(frame, html_of):
    panel = db.explore(frame.head(5), "pearson")
    with pytest.raises(db.InputError, match="No two columns share"):
        panel.wait()
    assert "No two columns share" in html_of(panel)
