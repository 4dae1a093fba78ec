import numpy as np
import pytest

import depbench as db


@pytest.mark.parametrize("suite", ["quick", "independence", "order", "simon-tibshirani"])
def test_every_point_of_a_suite_can_be_drawn(suite):
    for scenario in db.Study.load(suite).scenarios.values():
        for point in scenario.grid():
            assert point.draw(np.random.default_rng(0)).x.shape[1] == point.values["n"]
