"""Use an installed depbench as a stranger would: every task, each kind of file, a page, an export.

Run it in an empty folder. It needs nothing but depbench, and works on any system.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import sysconfig
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io

import depbench as db
from depbench.cli import main
from depbench.tables import read_table

CHECKOUT = Path(__file__).resolve().parents[1]
EASY = {  # Scenarios, each with a detector that cannot miss it, and a score that is near 1.
    "hyppo.quadratic[noise=false,n=60]": ("accit", "auc"),
    "conditional.linear[n=500]": ("partial", "auc"),
    "two_channel[n=400,dim_x=8,rho=0.95,independent=1]": ("auto", "exact"),
}


def command(*words: object) -> str:
    """What a command prints. It must succeed."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            main([*map(str, words)])
        except SystemExit as stop:
            if stop.code:
                raise
    return output.getvalue()


def answer(*words: object) -> dict:
    return json.loads(command(*words, "--json"))


def table() -> pd.DataFrame:
    """Given z, ρ and b are independent. They are jointly normal, with correlation 0.8."""
    z, e, f, g, h = np.random.default_rng(0).normal(size=(5, 300))
    return pd.DataFrame({"ρ": z + e / 2, "b": z + f / 2, "z": z, "g": g, "h": h})


def every_kind_of_file() -> None:
    frame = table().set_axis([*"abzgh"], axis=1)
    writers = {
        "t.csv": lambda path: frame.to_csv(path, index=False, sep=";", decimal=","),
        "t.tsv.gz": lambda path: frame.to_csv(path, index=False, sep="\t"),
        "t.parquet": frame.to_parquet,
        "t.feather": frame.to_feather,
        "t.dta": lambda path: frame.to_stata(path, write_index=False),
        "t.npy": lambda path: np.save(path, frame),
        "t.mat": lambda path: scipy.io.savemat(path, {"t": frame.to_numpy()}),
        "t.xlsx": lambda path: frame.to_excel(path, index=False),
    }
    for name, write in writers.items():
        write(name)
        tolerance = 1e-15 * name.endswith(".xlsx")  # A workbook holds 16 digits.
        np.testing.assert_allclose(read_table(name), frame, rtol=tolerance, err_msg=name)


def every_analysis() -> None:
    table().to_csv("dätä.csv", index=False)
    pair = "dätä.csv", "--x", "ρ", "--y", "b"
    assert answer("test", *pair, "--plot", "test.png")["pvalue"] < 0.01
    assert answer("test", *pair, "--given", "z")["pvalue"] > 0.01
    assert answer("order", "dätä.csv", "--x", "ρ,g", "--y", "b,h")["order"] == 1
    nats = db.mutual_information(table()["ρ"], table()["b"])
    assert abs(nats + np.log(1 - 0.8**2) / 2) < 0.15  # Three standard errors.
    command("information", *pair)
    command("screen", "dätä.csv", "-d", "pearson", "-o", "pairs.xlsx", "--plot", "map.png")
    assert {*pd.read_excel("pairs.xlsx", engine="calamine").iloc[:3, :2].values.flat} == {*"ρbz"}


def a_study_of_every_task() -> None:
    scenarios = [*EASY, "information.normal[warp=wiggle]"]
    detectors = [*(detector for detector, _ in EASY.values()), "rank_ksg", "genie"]
    words = [*(f"-s{each}" for each in scenarios), *(f"-d{each}" for each in detectors)]
    command("run", *words, "--trials", 20, "-o", "äll.nc")
    results = db.load("äll.nc")
    assert len({results[each].attrs["task"] for each in results}) == 4
    for label, (detector, score) in zip(results, EASY.values(), strict=False):
        assert results.scores(label, score)["score"].sel(detector=detector) >= 0.8, label
    assert results.failures().empty, results.failures()
    assert results.panel().figure.to_bytes("png").startswith(b"\x89PNG")
    command("leaderboard", "äll.nc", "-o", "board.html")
    assert "<svg" in Path("board.html").read_text("utf-8")
    command("export", "äll.nc", "-o", "figures")
    assert {each.suffix for each in Path("figures").iterdir()} >= {".pdf", ".svg", ".tex", ".csv"}


def the_results_of_the_first_release() -> None:
    saved = CHECKOUT / "tests" / "results" / "format-1.nc"
    expected = pd.read_csv(saved.with_suffix(".csv"))["score"]
    np.testing.assert_allclose(db.load(saved).summary()["score"], expected)


def the_program_with_its_output_redirected() -> None:
    """As on Windows, where a pipe has a code page without Greek. The detector prints too."""
    code = "def ρ(x, y): return print('ρ') or abs(x.T @ y).sum()"
    (mine := Path("mine.py").resolve()).write_text(code, "utf-8")
    program = Path(sysconfig.get_path("scripts"), "depbench")
    ran = subprocess.run(
        [program, "run", f"-d{mine}:ρ", "-sreal.penguins[n=30]", "--trials=4", "-o", "mine.nc"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        stdout=subprocess.PIPE,
        check=True,
    )
    assert "ρ" in ran.stdout.decode()
    assert db.load("mine.nc").failures().empty


if __name__ == "__main__":
    assert CHECKOUT not in Path(db.__file__).parents, "This is the checkout, not an install."
    warnings.filterwarnings("error", module="depbench")
    for step in (
        every_kind_of_file,
        every_analysis,
        a_study_of_every_task,
        the_results_of_the_first_release,
        the_program_with_its_output_redirected,
    ):
        print(step.__name__.replace("_", " "), file=sys.stderr, flush=True)
        step()
