"""Which pairs of a table's columns are dependent."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.errors import InputError, NotApplicable
from depbench.core.task import LEVEL
from depbench.core.validation import as_count, as_generator, read_only
from depbench.harness.store.layout import store_folder
from depbench.inference.conditional.judging import detector_given, is_conditional
from depbench.inference.defaults import MIN_ROWS, MOST_KEPT, WIDE_KEPT
from depbench.inference.schemes import scheme_for
from depbench.inference.screening import listing
from depbench.inference.screening.block_runs import BlockRun
from depbench.inference.screening.blocks import Block
from depbench.inference.screening.columns import read_columns, take_labels
from depbench.inference.screening.given_pairs import read_given, take_given
from depbench.inference.screening.method import Method
from depbench.inference.screening.result import result_of
from depbench.inference.screening.rows import screened_rows
from depbench.inference.screening.signs import Signs
from depbench.inference.screening.targets import with_targets
from depbench.inference.screening.threads import workers
from depbench.registry.resolve import Entry, detector_for
from depbench.resampling.auto import auto
from depbench.resampling.detector_calls import is_built_in
from depbench.resampling.pvalue import draw_seed
from depbench.support.cores import usable_cores
from depbench.tasks.independence.task import INDEPENDENCE

MAX_PAIRS = 5 * 10**9


def screen(
    frame: Any,
    detector: Entry | None = None,
    *,
    against: Any = None,
    given: Any = None,
    sampling: Entry = "auto",
    time: Any = None,
    groups: Any = None,
    fdr: float = LEVEL,
    n_resamples: int | None = None,
    min_rows: int = MIN_ROWS,
    keep: int | None = None,
    jobs: int | None = None,
    store: str | Path | None = None,
    executor: Executor | None = None,
    rng: Any = None,
    progress: bool = True,
) -> xr.Dataset:
    """Test all pairs of columns for independence, each pair on the rows that both have.

    Parameters
    ----------
    frame : DataFrame, array of shape (rows, columns), or mapping from names to columns
        IDs, free text and any categories that the detector cannot take are left out, and named in
        the attribute ``left_out``.
    detector : selector, detector or function, optional
        The statistic; by default ``accit``.
    against : column name, list of names, or another table with the same rows, optional
        Test only these columns, as y, against each of the others.
    given : column name, list of names, or another table with the same rows, optional
        Allow for these in every test. Rows in which one is missing are left out.
    sampling, time, groups
        As in `independence_test`, and decided for each pair. ``time`` and ``groups`` may also name
        a column, which is then not screened.
    fdr : float
        The false discovery rate at which you will read the q-values. Permutations stop once every
        verdict at this rate is final.
    n_resamples : int, optional
        Give the strong pairs exactly this many permutations instead. 0 gives statistics only.
    min_rows : int
        A pair with fewer rows is not scored: it has its ``n``, and NaN for the rest.
    keep : int, optional
        The most pairs that the result lists; all are tested regardless. By default it lists every
        pair of a table that has up to 10,000,000, and the strongest 1,000,000 of a wider one.
    jobs : int, optional
        Threads, which never change the answer. By default every core for a built-in detector,
        and one for any other, since it may not be thread-safe.
    store : folder, optional
        Keep finished blocks of pairs here, so that the same call resumes after an interruption.
    executor : concurrent.futures.Executor or Dask Client, optional
        Compute the blocks there, as in a study. It never changes the answer.
    rng : int or Generator, optional
        The seed. With a store, the default is 0, since another seed could reuse nothing.
    progress : bool
        Show a progress bar for each step that takes more than a second.

    Returns
    -------
    xarray.Dataset
        It is over (a, b), or, with more pairs than ``keep``, over ``pair``: a list of the
        strongest, which the attribute ``kept`` describes. `ranked` makes a table of either.

        The variables are ``statistic``, with a as x and b as y; ``pvalue``; ``qvalue``, which is
        Benjamini and Hochberg's over all distinct pairs; ``n``; ``upper_bound``, which marks the
        p-values that more work could lower; and ``shuffled``, which marks the pairs whose rows
        were permuted freely. ``sign`` is +1, -1 or 0, ``strength`` runs from 0 to 1, and ``form``
        says in a word or two what b does as a grows. With ``given``, these describe what z leaves,
        and ``plain_sign`` and ``plain_qvalue`` the same rows without z.

        The attribute ``discoveries`` counts the pairs with q ≤ ``fdr``, ``assumed`` says what was
        assumed of the rows, and ``undecided`` counts those with too few rows or groups for that.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 30))
    >>> table = {"noise": noise, "x": x, "twice": 2 * x}
    >>> screened = db.screen(table, "pearson", n_resamples=99, rng=0)
    >>> screened.discoveries, screened.pvalue.sel(a="x", b="twice").item()
    (1, 0.01)
    """
    frame, targets = with_targets(frame, against, time, groups)
    frame, z = take_given(frame, given, time, groups)
    chosen = detector_for(INDEPENDENCE, detector) if z is None else detector_given(detector)
    if not isinstance(fdr, Real) or not 0 < float(fdr) < 1:
        raise InputError(f"fdr={fdr!r} is not a number strictly between 0 and 1; {LEVEL} is usual.")
    most = None if n_resamples is None else as_count(n_resamples, "n_resamples", 0, 10**12)
    min_rows = max(as_count(min_rows, "min_rows", 2, 10**12), chosen.min_n)
    if jobs is None:
        jobs = usable_cores() if is_built_in(chosen) else 1
    jobs = as_count(jobs, "jobs", 1, 1024)
    keep = None if keep is None else as_count(keep, "keep", 1, MOST_KEPT)
    store = store_folder(store)
    seed = draw_seed(as_generator(0 if rng is None and store is not None else rng))
    frame, time, groups = take_labels(frame, time, groups)
    _check_size(frame.shape[1], targets and len(targets.names))
    columns = read_columns(frame, chosen)
    covariates = None if z is None else read_given(z)
    layout, sampling, preface = screened_rows(frame, z, sampling, time, groups)
    scheme, _ = scheme_for(sampling, groups)
    columns = replace(columns, values=read_only(columns.values.take(layout.rows, axis=1)))
    if scheme is auto and layout.groups is None and z is None and most != 0:
        columns = replace(columns, signs=Signs.of(columns.values, columns.kinds, min_rows))

    first = second = np.arange(len(columns.names))
    if targets:
        first, second = targets.split(columns)
    whole = Block(columns, first, second, against is None, min_rows)
    keep = keep or (MOST_KEPT if whole.size <= MOST_KEPT else WIDE_KEPT)
    with workers(jobs, progress) as pool:
        method = Method(chosen, scheme, layout, covariates, float(fdr), most, seed)
        run = BlockRun(method.fitted(whole, pool), whole, keep, pool, store, executor)
        screened = result_of(run)
    screened.attrs["assumed"] = preface + screened.assumed
    if z is None:
        return screened
    plain = partial(
        screen,
        columns.frame(),
        None if is_conditional(chosen) else chosen,
        against=targets and [columns.names[i] for i in second],
        sampling=scheme,
        time=layout.time,
        groups=layout.groups,
        fdr=fdr,
        n_resamples=most,
        min_rows=min_rows,
        keep=keep,
        jobs=jobs,
        store=store,
        executor=executor,
        rng=seed,
        progress=progress,
    )
    try:
        unadjusted = listing.of_the_same_pairs(plain()["qvalue"], screened)
    except NotApplicable:
        unadjusted = screened["qvalue"] * np.nan
    return screened.assign(plain_qvalue=unadjusted).assign_attrs(given=list(map(str, z.columns)))


def ranked(screened: xr.Dataset) -> pd.DataFrame:
    """List a screen's distinct pairs by p-value and then by statistic, with unscored ones last.

    A p-value below an upper bound cannot be ranked against it, so it ties with the bound. For an
    asymmetric detector, a and b are given in the direction of the larger statistic.

    Parameters
    ----------
    screened : xarray.Dataset
        The result of `screen`, or any selection from it. Its q-values stay those of the whole.

    Returns
    -------
    pandas.DataFrame
        A row for each pair, with its columns ``a`` and ``b`` and the screen's variables.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 30))
    >>> table = {"noise": noise, "x": x, "twice": 2 * x}
    >>> pairs = db.ranked(db.screen(table, "pearson", n_resamples=99, rng=0))
    >>> pairs.loc[0, ["a", "b", "form"]].tolist()
    ['x', 'twice', 'rises']
    """
    if absent := {"a", "b", "statistic", "pvalue", "upper_bound"} - set(screened.variables):
        raise InputError(f"ranked needs a screen's {', '.join(sorted(map(str, absent)))}.")
    return listing.in_order(screened)


def _check_size(columns: int, targets: int | None) -> None:
    pairs = targets * (columns - targets) if targets else columns * (columns - 1) // 2
    if pairs > MAX_PAIRS:
        raise InputError(
            f"{columns:,} columns make {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. Keep fewer "
            "columns, screen one against the others, or transpose if the variables are in rows."
        )
