import numpy as np
from scipy.special import ndtr

from depbench.views.standings import standings


def cells(standing, title):
    return [row[standing.header.index(title)] for row in standing.rows]


def test_no_note_starts_with_a_label_that_markdown_would_take_for_a_list(made_up, shifted):
    failing = shifted(np.random.default_rng(0), 3)
    failing[0, 1, 0] = np.nan
    (standing,) = standings(made_up({"s": {"- a": failing, "1. b": failing}}).leaderboard())
    assert "Failed samples: 1 of - a, 1 of 1. b." in standing.notes
    assert all(each[0].isalpha() for each in standing.notes)


def test_a_tie_across_ranks_is_marked_and_named(made_up, shifted):
    """The copies beat c on every sample. The noisy one cannot be told from any of them."""
    rng = np.random.default_rng(0)
    z = shifted(rng, [1.5] * 4)
    noisy = rng.permuted(z, axis=-1) - [[0], [0.07]]
    outputs = {"a": z, "copy": z, "noisy": noisy, "c": z - [[0], [0.15]]}
    (standing,) = standings(made_up({"s": outputs}).leaderboard())
    assert cells(standing, "Rank") == ["1=", "1=", "1=", "3="]
    assert "Tied across ranks: noisy with c." in standing.notes


def test_a_size_that_was_not_measured_is_not_shown_as_held(made_up, shifted):
    z = shifted(np.random.default_rng(0), [2])
    (alone,) = standings(made_up({"s": {"a": z}}).leaderboard())
    (both,) = standings(made_up({"s": {"a": z, "b": z}}, pvalues={"b": ndtr(-z)}).leaderboard())
    assert "Size" not in alone.header
    assert alone.notes == ["No size was measured here, so no detector is known to hold the level."]
    assert cells(both, "Size") == ["unmeasured", f"{np.mean(ndtr(-z[0, 0]) <= 0.05):.3f}"]


def test_three_false_alarms_in_ten_do_not_pass_for_holding_the_level(made_up, shifted):
    """Their chance at a size of 0.055 is 0.015: too much to convict, too little to acquit."""
    z, pvalues = shifted(np.random.default_rng(0), [2], 10), np.repeat([0.01, 0.5], [3, 7])
    table = made_up({"s": {"a": z}}, pvalues={"a": pvalues}).leaderboard("auc")
    assert table["oversized"].isna().all()
    assert cells(standings(table)[0], "Size") == ["0.300 ?"]


def test_a_level_that_the_trials_cannot_resolve_is_said(made_up, shifted):
    results = made_up({"s": {"a": shifted(np.random.default_rng(0), [2])}})
    (standing,) = standings(results.leaderboard(level=0.001))
    assert "Score" not in standing.header
    assert "needs at least 999 trials" in standing.notes[0]


def test_the_key_explains_only_the_marks_that_the_table_has(made_up, shifted):
    z = shifted(np.random.default_rng(0), [2])
    (standing,) = standings(made_up({"s": {"a!": z, "b?": z}}).leaderboard())
    (key,) = standing.key
    assert key.startswith("Marks: = tied")
    assert not {"!", "?"} & set(key)
