"""Screens in blocks. A small ``keep`` makes a table of a hundred columns a wide one."""

import gc
import os
import weakref
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import depbench as db
from depbench.inference.screening import block_runs
from depbench.inference.screening.method import Method

PLANTED = [(f"gene{k}", f"gene{99 - k}") for k in range(6)]


@pytest.fixture(scope="module")
def genes():
    """4,950 pairs in three blocks, with a pool. The last planted pair is a parabola."""
    values = np.random.default_rng(1).normal(size=(60, 100))
    frame = pd.DataFrame(values).add_prefix("gene")
    for a, b in PLANTED:
        frame[b] = 0.3 * frame[b] + (frame[a] ** 2 if a == "gene5" else frame[a])
    frame.loc[:4, "gene50"] = np.nan
    frame["gene51"] = frame.gene51.round()
    return frame


@pytest.fixture(scope="module")
def wide(genes):
    return db.screen(genes, keep=100, jobs=1, rng=0)


@pytest.fixture
def computed(monkeypatch):
    """The blocks that this process computes."""
    blocks, swept = [], block_runs.swept
    monkeypatch.setattr(block_runs, "swept", lambda *all: blocks.append(all[2]) or swept(*all))
    return blocks


def by_pair(screened):
    return db.ranked(screened).set_index(["a", "b"])


def product(x, y):
    return abs(x[:, 0] @ y[:, 0]) ** float(os.environ.get("TEST_POWER", 1))


@pytest.mark.parametrize("name", ["accit", "pearson", "xi"])
@pytest.mark.parametrize("against", [None, [f"gene{k}" for k in range(99, 60, -1)]])
def test_a_wide_screen_is_the_top_of_the_full_one(genes, name, against):
    full, part = (db.screen(genes, name, against=against, keep=k, rng=0) for k in (None, 200))
    everything, kept = by_pair(full), by_pair(part)
    assert (set(full.dims), set(part.dims)) == ({"a", "b"}, {"pair"})
    assert len(kept) <= 200
    assert everything.index[:100].isin(kept.index).all()
    same = everything.loc[kept.index]
    pd.testing.assert_frame_equal(kept.drop(columns="qvalue"), same.drop(columns="qvalue"))

    # The other pairs' p-values are counted in steps of 1.2%, rounded up.
    expected = pd.Series(stats.false_discovery_control(everything.pvalue), everything.index)
    ratios = kept.qvalue / expected[kept.index]
    assert ratios.between(1 - 1e-12, 1.012).all()
    assert ratios[same.qvalue <= 0.05].to_numpy() == pytest.approx(1, rel=1e-12)
    assert part.discoveries == (expected <= 0.05).sum() >= 5
    assert (part.pairs, part.assumed) == (full.pairs, full.assumed)


def test_the_planted_pairs_come_first(wide):
    best = db.ranked(wide).head(6)
    assert {frozenset(each) for each in zip(best.a, best.b, strict=True)} == {
        frozenset(each) for each in PLANTED
    }
    assert (best.qvalue <= 0.05).all()
    assert "with every discovery" in wide.kept


def test_discoveries_that_do_not_fit_are_counted(genes):
    screened = db.screen(genes.gene0.values[:, None] + genes / 2, "pearson", keep=20, rng=0)
    assert (screened.sizes["pair"], screened.discoveries > 4000) == (20, True)
    assert "with only 20 of the" in screened.kept


def test_of_too_many_unfinished_pairs_the_least_beaten_go_on(genes):
    # On these scales, the largest products are those of unrelated columns.
    frame = genes.iloc[:, [0, *range(10, 48), 99]] * [1, *[10] * 38, 1]
    screened = db.screen(frame, product, keep=12, rng=0)
    assert db.ranked(screened).loc[0, ["a", "b"]].tolist() == ["gene0", "gene99"]
    assert screened.discoveries >= 1
    assert "cut short" in screened.kept


def test_without_tests_the_largest_statistics_are_kept(genes):
    sizes = genes.corr().abs().to_numpy()[np.triu_indices(100, 1)]
    screened = db.screen(genes, "pearson", keep=30, n_resamples=0)
    assert screened.statistic.to_numpy() == pytest.approx(np.sort(sizes)[:-31:-1])


@pytest.mark.parametrize("side", [17, 100])
def test_blocks_and_threads_change_nothing(genes, wide, side, monkeypatch):
    monkeypatch.setattr("depbench.inference.screening.blocks._SIDES", (side, side))
    other = db.screen(genes, keep=100, jobs=2, rng=0)
    pd.testing.assert_frame_equal(db.ranked(other), db.ranked(wide), rtol=1e-9)
    assert other.attrs == wide.attrs


def test_given_z_a_wide_screen_is_the_top_of_the_full_one(genes):
    frame = genes.iloc[:, [0, 1, 2, 3, 10, 96, 97, 98, 99]]
    full, kept = (by_pair(db.screen(frame, "partial", given="gene10", keep=k)) for k in (None, 4))
    assert len(kept) == 4
    pd.testing.assert_frame_equal(kept.iloc[:, :4], full.iloc[:4, :4])
    assert (kept.plain_qvalue <= 0.05).all()


@pytest.mark.parametrize("options", [{}, {"sampling": "series"}, {"given": "gene1"}], ids=str)
def test_a_finished_block_is_freed_without_the_garbage_collector(genes, options, monkeypatch):
    def watched(*arguments, nulls=Method.nulls):
        made.append(weakref.ref((found := nulls(*arguments)).pairs))
        return found

    made, frame = [], genes.iloc[:, :4].assign(short=genes.gene4[:11], twin=genes.gene1)
    monkeypatch.setattr(Method, "nulls", watched)
    db.screen(frame, n_resamples=19, **options)  # Compiling leaves cycles of its own.
    made.clear()
    gc.disable()
    try:
        db.screen(frame, n_resamples=19, **options)
        assert {each() for each in made} == {None}
    finally:
        gc.enable()


def test_an_interrupted_screen_resumes(genes, wide, tmp_path, computed, monkeypatch):
    def interrupt_the_third(*arguments, swept=block_runs.swept):
        if len(computed) == 2:
            raise KeyboardInterrupt
        return swept(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(block_runs, "swept", interrupt_the_third)
        with pytest.raises(KeyboardInterrupt):
            db.screen(genes, keep=100, jobs=1, store=tmp_path)
    for _ in range(2):
        xr.testing.assert_identical(db.screen(genes, keep=100, store=tmp_path), wide)
        assert len(computed) == 3

    first = min(tmp_path.rglob("*.npz"))
    first.write_bytes(first.read_bytes()[:-40])
    xr.testing.assert_identical(db.screen(genes, keep=100, store=tmp_path), wide)
    assert len(computed) == 4


@pytest.mark.parametrize(
    "change",
    [
        {"rng": 1},
        {"fdr": 0.1},
        {"keep": 3},
        {"min_rows": 12},
        {"n_resamples": 99},
        {"against": "gene0"},
        {"given": np.arange(60.0)[:, None] % 7},
        {"groups": np.arange(60) // 2},
        {"time": -np.arange(60)},
        {"sampling": "independent"},
        {"detector": "spearman"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_settings_reuse_nothing(genes, tmp_path, computed, change):
    settings = {"frame": genes.iloc[:, :4], "detector": "pearson", "store": tmp_path}
    for _ in range(2):
        db.screen(**settings)
    assert len(computed) == 1
    db.screen(**settings | change)
    assert len(computed) > 1


def test_other_data_or_code_reuse_nothing(genes, tmp_path, computed, monkeypatch):
    def is_computed(frame, detector):
        before = len(computed)
        db.screen(frame, detector, n_resamples=9, store=tmp_path)
        return len(computed) > before

    def scoring(body):
        exec(f"def mine(x, y): return {body}", names := {})
        return names["mine"]

    frame = genes.iloc[:, :4].copy()
    assert [is_computed(frame, product) for _ in range(2)] == [True, False]
    frame.iloc[-1, -1] += 1e-12
    assert is_computed(frame, product)
    monkeypatch.setenv("TEST_POWER", "2")
    assert is_computed(frame, product)
    # An edit that no statistic of the data shows.
    bodies = ["(x * y).sum()", "(x * y).sum()", "min((x * y).sum(), 1e9)"]
    assert [is_computed(frame, scoring(each)) for each in bodies] == [True, False, True]


def test_only_a_store_is_written_to_and_it_holds_no_name_or_value(genes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEPBENCH_STORE", "shared")
    frame = genes.iloc[:, [0, 1, 99]].assign(site=["Oslo", "Lima", "Pune"] * 20)
    db.screen(frame)
    assert not list(tmp_path.iterdir())
    db.screen(frame, store="kept")
    content = b"".join(each.read_bytes() for each in tmp_path.rglob("*.*"))
    secrets = [k.encode(code) for k in ("gene", "Oslo") for code in ("utf-8", "utf-32-le")]
    assert content
    assert not any(k in content for k in [*secrets, *(v.tobytes() for v in frame.gene0.values)])


def test_lost_blocks_are_sent_again_and_a_lost_executor_is_an_error(genes):
    class Losing(Executor):
        def __init__(self, losses):
            self.losses = losses

        def submit(self, *call):
            if (losses := self.losses) == 0:
                return threads.submit(*call)
            self.losses, future = losses - 1, Future()
            future.set_exception(OSError("unplugged"))
            return future

    settings = {"frame": genes, "detector": "pearson", "keep": 20, "n_resamples": 0}
    with ThreadPoolExecutor(1) as threads:
        xr.testing.assert_identical(
            db.screen(**settings, executor=Losing(2)), db.screen(**settings)
        )
    with pytest.raises(ConnectionError, match=r"unfinished.*unplugged"):
        db.screen(**settings, executor=Losing(99))


def test_a_list_of_pairs_is_saved_selected_from_and_drawn(wide, tmp_path):
    wide.to_netcdf(tmp_path / "wide.nc")
    loaded = xr.load_dataset(tmp_path / "wide.nc")
    pd.testing.assert_frame_equal(db.ranked(loaded), db.ranked(wide), check_dtype=False)
    found = wide.isel(pair=wide.qvalue <= 0.05)
    assert len(db.ranked(found)) == wide.discoveries
    assert len(db.ranked(wide.isel(pair=0))) == 1
    axes = db.heat_map(found).axes[0]
    assert axes.get_title().startswith(f"{wide.discoveries} of 4,950 pairs")
    assert {each.get_text() for each in axes.get_xticklabels()} >= set(np.ravel(PLANTED))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": 0}, "keep"),
        ({"keep": 10**7 + 1}, "keep"),
        ({"store": __file__}, "is a file"),
        ({"store": True}, "not a folder"),
        ({"executor": "tcp://scheduler"}, "neither an Executor"),
    ],
)
def test_what_a_wide_screen_cannot_do_is_refused(genes, options, message):
    with pytest.raises(db.InputError, match=message):
        db.screen(genes.iloc[:, :3], "pearson", **options)
