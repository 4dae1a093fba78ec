"""A study that is written out and read again is the same study."""

import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import depbench as db
from depbench.registry.resolve import resolve_detector
from depbench.results.study_text import as_python, as_toml

TEXTS = st.text(st.characters(codec="utf-8"))


@given(st.lists(TEXTS), st.dictionaries(TEXTS, TEXTS), TEXTS, st.floats(0, 1e300))
def test_any_text_survives_both_languages(listed, labelled, description, timeout):
    keywords = {"scenarios": labelled, "detectors": listed, "about": description, "time": timeout}
    assert tomllib.loads(as_toml(keywords)) == keywords
    assert eval(as_python(keywords, "dict")) == keywords


def test_what_no_name_finds_is_never_taken_for_its_namesake(tmp_path):
    def dcor(x, y, *, kernel=abs):
        return kernel(-2.0)

    detectors = {"own": dcor, "sign": resolve_detector(dcor).with_params(kernel=np.sign)}
    tables = {f"{k}": db.table_scenario(np.arange(9.0) + k, np.arange(9), n=9) for k in (0, 100)}
    study = db.Study(detectors, tables)
    assert study.to_toml() == study.to_toml()
    (tmp_path / "s.toml").write_text(study.to_toml(), "utf-8")
    again = db.Study.load(tmp_path / "s.toml")
    assert [each([1, 2], [3, 4]) for each in again.detectors.values()] == [2, -1]
    rng = np.random.default_rng(0)
    assert [each.draw(rng).x.min() for each in again.scenarios.values()] == [0, 100]
    with pytest.raises(db.InputError, match="of another Python session"):
        db.Study("python:gone", "fading")
