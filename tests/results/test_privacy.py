"""Nothing that may be published holds the user's folders or rows."""

import numpy as np
import pytest

import depbench as db
from depbench.cli import main
from depbench.views.export.files import export

CODE = """
def linear(x, y, *, weights=""):
    if x[0, 0] > 7000:
        said = f"{x[0, 0]}, {x[:2].T} or {y[:2].tolist()}; {int(x[0, 0])} or {x[0, 0]:,.1f}"
        raise ValueError(f"{__file__} cannot take {said} as float64")
    return abs((x * y).mean())
"""


def published(text, *selectors):
    study = {"detectors": dict(enumerate(selectors)), "description": text}
    return db.Results({}, {"study": study}).provenance["study"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No file '/home/ann/my [old] work (2)/a b.csv'", "No file 'a b.csv'"),
        (r"C:\Users\ann\t.csv and \\server\ann\u.csv", "t.csv and u.csv"),
        ("~/t.csv, ../../ann/u.csv, data/v.csv", "t.csv, u.csv, data/v.csv"),
        ("path:/home/ann/t.csv at file:///home/ann/u.csv", "path:t.csv at file://u.csv"),
        ("1 / (2 snr) / n, https://a.org/b/c", None),
        (r"</script></b> km/h $a = \hat\rho_\alpha$", None),
    ],
)
def test_only_the_folders_of_paths_that_leave_the_working_folder_are_cut(text, expected):
    assert published(text)["description"] == (expected or text)


def test_the_home_folder_goes_whatever_its_name(monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, "/home/o'brien")
    study = published("/home/o'brien/a/t.csv is not in /home/o'brien", """f[at="/home/o'brien"]""")
    assert (study["description"], study["detectors"][0]) == ("t.csv is not in ~", 'f[at="~"]')


def test_files_of_one_name_stay_apart_and_cutting_twice_changes_nothing():
    given = "/a/m.py:f", "/b <x>/m.py:f", "/a/m.py:g[t=[/a/t.csv,t.csv],unit=km/h]"
    once = [*published("", *given)["detectors"].values()]
    assert once == [
        "folder1/m.py:f",
        "folder2/m.py:f",
        "folder1/m.py:g[t=[folder1/t.csv,t.csv],unit=km/h]",
    ]
    assert [*published("", *once)["detectors"].values()] == once


def test_no_output_holds_a_folder_or_a_row(tmp_path):
    (folder := tmp_path / "secret [1], é").mkdir()
    (folder / "mine.py").write_text(CODE)
    values = np.random.default_rng(0).normal(size=(40, 2))
    values[:9] = 7654.321
    for name in ("t.csv", "u.csv"):
        np.savetxt(folder / name, values := values[::-1], delimiter=",", header="a,b", comments="")
    detectors = [f'{folder}/mine.py:linear[weights="{folder}/w.npy"]', "pearson"]
    scenarios = {
        "one": f'table[file="{folder}/t.csv",x=a,y=b]',
        "two": f'table[file=["{folder}/t.csv","{folder}/u.csv"],x=a,y=b]',
    }
    results = db.Study(detectors, scenarios, trials=20).run(1, progress=False)
    failure = results.failures().iloc[-1]
    assert failure["message"] == "ValueError: mine.py cannot take …, … or …; … or … as float64"
    assert results.sample(**failure).x[0, 0] == 7654.321

    results.save(saved := tmp_path / "out" / "r.nc")
    export(results, saved.parent, formats=["svg"])
    with pytest.raises(SystemExit, match="0"):
        main(["leaderboard", str(saved), "-o", str(saved.with_name("board.html"))])
    files = {each: each.read_bytes() for each in saved.parent.iterdir()}
    assert {each.suffix for each in files} >= {".nc", ".csv", ".tex", ".html", ".md", ".json"}
    private = b"secret", tmp_path.name.encode(), b"7654.3"
    assert [(k.name, word) for k, v in files.items() for word in private if word in v] == []
