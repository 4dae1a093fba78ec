"""Measure accit against its rivals: python benchmarks/accit.py RESULTS.nc

RESULTS.nc holds the suite `independence`. The samples needed for 80% power are measured afresh, on
a longer ladder of n than the suite's, for the rivals that are fast enough to climb it.
"""

import sys

import numpy as np

import depbench as db

PUBLISHED = ["hyppo.mgc", "hyppo.hhg", "tice", "dcor", "hsic", "xi", "ccit"]
FAST = ["tice", "dcor", "hsic", "xi", "ccit"]
LADDER = [10, 15, 22, 33, 50, 75, 110, 160, 240, 360, 540, 800, 1200]

# The shapes that had no part in choosing accit's blocks and weights.
SET_ASIDE = {
    *("st.cubic", "st.root", "st.step", "fading.3", "local.subgroup", "checker.waves"),
    *("tails.margins", "tails.outliers", "ties.zeros", "variance.bands", "variance.shared"),
    *("hyppo.exponential", "hyppo.joint_normal", "hyppo.w_shaped", "hyppo.uncorrelated_bernoulli"),
    *("hyppo.fourth_root", "hyppo.two_parabolas", "hyppo.ellipse"),
    *("hyppo.diamond", "real.penguins", "real.election", "real.economy"),
    *("vector.dense", "hyppo.w_shaped.5d", "hyppo.spiral.5d", "hyppo.logarithmic.5d"),
}


def power(results: db.Results) -> None:
    scores = results.by_scenario().query("not oracle")
    for board, rows in scores.groupby("board"):
        whole = rows.pivot(index="scenario", columns="detector", values="score")
        for part, table in (("all", whole), ("set aside", whole[whole.index.isin(SET_ASIDE)])):
            ours, others = table["accit"], table.drop(columns="accit")
            single = f"{others.mean().max():.3f} ({others.mean().idxmax()})"
            print(f"{board}, {part} ({len(table)}): accit {ours.mean():.3f}, best single {single}")
            for name, rivals in (("seven rivals", others[PUBLISHED]), ("every rival", others)):
                gaps = (rivals.max(axis=1) - ours).sort_values(ascending=False)
                losses = [f"{k} {v:.2f} ({rivals.loc[k].idxmax()})" for k, v in gaps.items()]
                best, behind = rivals.max(axis=1).mean(), losses[: (gaps > 0.15).sum()]
                print(f"  best of {name} in hindsight {best:.3f}; over 0.15 behind: {behind}")


def samples(results: db.Results) -> None:
    univariate = results.by_scenario().query("board == 'univariate'")["scenario"].unique()
    scenarios = {
        label: results.scenario(label).with_params(n=LADDER)
        for label in univariate
        if not label.startswith("real.")  # Those tables have too few rows.
    }
    board = db.Study(["accit", *FAST], scenarios, trials=200, seed=1).run().leaderboard()
    board["ratio"] = np.round(board.set_index("detector")["samples"]["accit"] / board["samples"], 2)
    print(board[["detector", "samples", "reached", "ratio"]].to_string(index=False))


if __name__ == "__main__":
    suite = db.load(sys.argv[1])
    power(suite)
    samples(suite)
