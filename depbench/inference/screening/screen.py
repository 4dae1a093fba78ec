"""Which pairs of a table's columns are dependent."""

import os
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.errors import InputError, NotApplicable
from depbench.core.sample import Sample
from depbench.core.task import LEVEL
from depbench.core.validation import Array, as_count, as_generator, read_only
from depbench.inference.conditional.judging import detector_given, is_conditional
from depbench.inference.defaults import MIN_ROWS
from depbench.inference.schemes import scheme_for
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.columns import read_columns, take_labels
from depbench.inference.screening.descriptions import TURNED, described
from depbench.inference.screening.given_pairs import GivenNulls, GivenPairs, read_given, take_given
from depbench.inference.screening.pair_nulls import PairNulls
from depbench.inference.screening.rows import screened_rows
from depbench.inference.screening.sequential import Sequential, qvalues
from depbench.inference.screening.signs import Signs
from depbench.inference.screening.targets import with_targets
from depbench.inference.screening.threads import workers
from depbench.registry.resolve import Entry, detector_for
from depbench.resampling.auto import auto
from depbench.resampling.detector_calls import is_built_in
from depbench.resampling.pvalue import draw_seed
from depbench.tasks.independence.task import INDEPENDENCE

MAX_PAIRS = 10**7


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
    jobs: int | None = None,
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
    jobs : int, optional
        Threads, which never change the answer. By default every core for a built-in detector,
        and one for any other, since it may not be thread-safe.
    rng : int or Generator, optional
    progress : bool
        Show a progress bar for each step that takes more than a second.

    Returns
    -------
    A Dataset over (a, b) of ``statistic``, with a as x and b as y, ``pvalue``, ``qvalue``
    (Benjamini-Hochberg, over the distinct pairs), ``n`` and ``upper_bound``, which marks the
    p-values that more permutations could lower. ``sign`` is +1, -1 or 0, ``strength`` runs from 0
    to 1, and ``form`` says in a word or two what b does as a grows.
    If the detector is asymmetric, one test of the
    larger direction serves both (a, b) and (b, a). `ranked` makes it a table. The attribute
    ``assumed`` says what was assumed of the rows, and ``undecided`` counts the pairs that have no
    p-value because they have too few rows or groups for that. With ``given``, all of these
    describe what z leaves, and ``plain_sign`` and ``plain_qvalue`` the same rows without z.
    """
    frame, targets = with_targets(frame, against, time, groups)
    frame, z = take_given(frame, given, time, groups)
    chosen = detector_for(INDEPENDENCE, detector) if z is None else detector_given(detector)
    if not isinstance(fdr, Real) or not 0 < float(fdr) < 1:
        raise InputError(f"fdr={fdr!r} is not a number strictly between 0 and 1; {LEVEL} is usual.")
    most = None if n_resamples is None else as_count(n_resamples, "n_resamples", 0, 10**12)
    min_rows = max(as_count(min_rows, "min_rows", 2, 10**12), chosen.min_n)
    if jobs is None:
        jobs = _cores() if is_built_in(chosen) else 1
    jobs = as_count(jobs, "jobs", 1, 1024)
    seed = draw_seed(as_generator(rng))
    scheme, _ = scheme_for(sampling, groups)
    frame, time, groups = take_labels(frame, time, groups)
    _check_size(frame.shape[1], targets and len(targets.names))
    columns = read_columns(frame, chosen)
    covariates = None if z is None else read_given(z)
    layout, copies = screened_rows(frame, z, sampling, time, groups)
    columns = replace(columns, values=read_only(columns.values.take(layout.rows, axis=1)))
    if scheme is auto and layout.groups is None and z is None and most != 0:
        columns = replace(columns, signs=Signs.of(columns.values, columns.kinds, min_rows))

    first = second = np.arange(len(columns.names))
    if targets:
        first, second = targets.split(columns)
    present = (~np.isnan(columns.values)).astype(np.float64)
    n = (present[first] @ present[second].T).astype(np.int64)
    distinct = first[:, None] < second if against is None else np.ones(n.shape, dtype=bool)
    a, b = np.nonzero(distinct & (n >= min_rows))
    if not len(a):
        raise InputError(
            f"No two columns share {min_rows} rows; the most is {n[distinct].max()}. Rows must be "
            f"samples. {chosen.name} needs {chosen.min_n}, and min_rows sets the rest."
        )
    if z is None:
        largest = columns.values[0, : n[a, b].max(), None]
        chosen.admit(Sample(largest, largest))

    with workers(jobs, progress) as pool:
        listed = chosen, columns, first[a], second[b], n[a, b], seed
        if covariates is None:
            nulls = PairNulls(ColumnPairs(*listed), scheme, layout)
            nulls.pairs.score(pool, mirror=against is None)
        else:
            nulls = GivenNulls(GivenPairs(*listed), scheme, layout, covariates)
            if most == 0:
                nulls.pairs.each(pool, "Statistics", nulls.comparison, nulls.doubtful())
        pairs, bounded = nulls.pairs, np.zeros(len(a), dtype=bool)
        pvalues = adjusted = np.full(len(a), np.nan)
        if most != 0:
            pvalues, unfinished = Sequential(nulls, pool, fdr, most).run()
            bounded[unfinished], adjusted = True, qvalues(pvalues)
            pvalues[[*nulls.undecided]] = adjusted[[*nulls.undecided]] = np.nan
        descriptions = described(nulls, pool, None if most == 0 else adjusted <= fdr, z is not None)

    def spread(values: Array, mirrored: Array | None = None) -> tuple[tuple[str, str], Array]:
        matrix = np.full(
            n.shape, {"b": False, "O": ""}.get(values.dtype.kind, np.nan), values.dtype
        )
        matrix[a, b] = values
        if against is None:
            matrix[b, a] = values if mirrored is None else mirrored
        return ("a", "b"), matrix

    screened = xr.Dataset(
        {
            "statistic": spread(pairs.forward, pairs.backward if pairs.both_ways else None),
            "pvalue": spread(pvalues),
            "qvalue": spread(adjusted),
            "n": (("a", "b"), n),
            "upper_bound": spread(bounded),
            "shuffled": spread(~nulls.special & (z is None)),
            **{name: spread(*values) for name, values in descriptions.items()},
        },
        coords={"a": [columns.names[i] for i in first], "b": [columns.names[i] for i in second]},
        attrs={
            "detector": chosen.selector,
            "fdr": float(fdr),
            "min_rows": min_rows,
            "pairs": len(a),
            "unscored": int(distinct.sum()) - len(a),
            "undecided": len(nulls.undecided),
            "assumed": copies
            + (nulls.assumed() if most != 0 else "nothing, since no pair was tested"),
            "symmetric": int(not pairs.both_ways),  # NetCDF has no bool attributes.
            "left_out": columns.left_out,
            "why_left_out": list(columns.reasons.values()),
        },
    )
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
        jobs=jobs,
        rng=seed,
        progress=progress,
    )
    try:
        unadjusted = plain()["qvalue"]
    except NotApplicable:
        unadjusted = screened["qvalue"] * np.nan
    return screened.assign(plain_qvalue=unadjusted).assign_attrs(given=list(map(str, z.columns)))


def ranked(screened: xr.Dataset) -> pd.DataFrame:
    """A row for each distinct pair of a screen: by p-value, then by statistic; unscored last.

    p-values below an upper bound cannot be ranked against it, so these tie with it.
    For an asymmetric detector, a and b are given in the direction of the larger statistic.
    Any selection from a screen will do; its q-values stay those of the whole.
    """
    if absent := {"a", "b", "statistic", "pvalue", "upper_bound"} - set(screened.variables):
        raise InputError(f"ranked needs a screen's {', '.join(sorted(map(str, absent)))}.")
    screened = screened.expand_dims([side for side in "ab" if side not in screened.dims])
    values = {name: each.transpose("a", "b").to_numpy() for name, each in screened.items()}
    rows, columns = screened.indexes["a"], screened.indexes["b"]
    a, b = np.nonzero(_listed(values, rows, columns))
    table = pd.DataFrame({"a": rows[a], "b": columns[b], **{k: v[a, b] for k, v in values.items()}})
    table = table[table.upper_bound.notna()].astype({"upper_bound": bool})  # Masked by `where`.
    comparable = table.pvalue.clip(lower=table.pvalue[table.upper_bound].max())
    return table.iloc[np.lexsort((-table.statistic, comparable))].reset_index(drop=True)


def _listed(values: dict[Any, Array], rows: pd.Index, columns: pd.Index) -> Array:
    """All cells but the diagonal and, of a pair that is there both ways, the weaker direction."""
    shared = rows.intersection(columns, sort=False)
    block = np.ix_(rows.get_indexer(shared), columns.get_indexer(shared))
    size = np.nan_to_num(values["statistic"][block], nan=-np.inf)
    turned = np.zeros(size.shape, dtype=bool)
    if "form" in values:  # Of equal statistics, that direction in which b follows a.
        turned = pd.Index(values["form"][block].ravel(), object).isin(TURNED).reshape(size.shape)
    first = (turned < turned.T) | np.triu(turned == turned.T, 1)
    listed = np.ones(values["statistic"].shape, dtype=bool)
    listed[block] = (size > size.T) | ((size == size.T) & first)
    return listed


def _check_size(columns: int, targets: int | None) -> None:
    pairs = targets * (columns - targets) if targets else columns * (columns - 1) // 2
    if pairs > MAX_PAIRS:
        raise InputError(
            f"{columns:,} columns make {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. Keep fewer "
            "columns, screen one against the others, or transpose if the variables are in rows."
        )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
