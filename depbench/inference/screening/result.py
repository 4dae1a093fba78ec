"""From a screen's blocks to its Dataset."""

import numpy as np
import xarray as xr

from depbench.core.validation import Array
from depbench.inference.screening import listing
from depbench.inference.screening.block_runs import BlockRun
from depbench.inference.screening.descriptions import described
from depbench.inference.screening.sequential import discoveries, qvalues
from depbench.inference.screening.sweep import pair_list
from depbench.resampling.shuffle import INDEPENDENT_ROWS
from depbench.support.wording import counted

KEEP_MORE = "Keep more."
"""How the attribute ``kept`` ends if there may be more discoveries than were counted."""


def result_of(run: BlockRun) -> xr.Dataset:
    """Test the pairs, and describe those that are kept."""
    method, whole, (kept, rest) = run.method, run.whole, run.tested()
    tested, pairs = method.most != 0, pair_list(kept)
    answered = tested & ~kept["undecided"]
    pvalues = np.where(answered, kept["pvalue"], np.nan)
    adjusted = np.where(answered, qvalues(kept["pvalue"], rest), np.nan)
    found = discoveries(kept["pvalue"], rest, method.fdr)

    nulls = method.nulls(whole.columns, pairs)
    nulls.correlation = kept["correlation"]
    is_found = adjusted <= method.fdr if tested else None
    shuffled = ~kept["special"] & (method.given is None)
    same = {"pvalue": pvalues, "qvalue": adjusted, "n": pairs.n, "upper_bound": kept["bounded"]}
    values = {
        "statistic": (kept["forward"], kept["backward" if method.both_ways else "forward"]),
        **{name: (each, each) for name, each in (same | {"shuffled": shuffled}).items()},
        **described(nulls, run.workers, is_found, method.given is not None),
    }
    is_matrix = whole.size <= run.keep
    screened = (listing.matrix if is_matrix else listing.pair_table)(whole, pairs, values)
    return screened.assign_attrs(
        detector=method.detector.selector,
        fdr=method.fdr,
        min_rows=whole.min_rows,
        pairs=method.total,
        unscored=whole.size - method.total,
        undecided=run.strongest.undecided,
        discoveries=found,
        kept="" if is_matrix else _what_was_kept(run, adjusted, found),
        assumed=_assumed(run, kept) if tested else "nothing, since no pair was tested",
        symmetric=int(not method.both_ways),  # NetCDF has no bool attributes.
        all_pairs=int(whole.mirrored),
        left_out=whole.columns.left_out,
        why_left_out=list(whole.columns.reasons.values()),
    )


def _what_was_kept(run: BlockRun, adjusted: Array, found: int) -> str:
    text = f"The strongest {len(adjusted):,} of the {run.method.total:,} pairs were kept"
    if (listed := np.count_nonzero(adjusted <= run.method.fdr)) < found:
        return f"{text}, with only {listed:,} of the {found:,} or more discoveries. {KEEP_MORE}"
    if (dropped := run.strongest.bounded - run.keep) > 0:
        return (
            f"{text}. The tests of {dropped:,} others were cut short, so some discoveries may be "
            f"missing. {KEEP_MORE}"
        )
    return f"{text}, with every discovery." if found else f"{text}."


def _assumed(run: BlockRun, kept: Array) -> str:
    """One line: the commonest assumptions, with the number of pairs under each."""
    counts = sorted(run.strongest.assumed.items(), key=lambda each: (-each[1], each[0]))
    text = counts[0][0] if counts else INDEPENDENT_ROWS
    if len(counts) > 1:
        lines = [f"for {counted(k, 'pair')}, {line}" for line, k in counts[:3]]
        text = "; ".join(lines + ["and so on"] * (len(counts) > 3))
    if run.method.given is None or not kept["undecided"].any():
        return text
    nulls = run.method.nulls(run.whole.columns, pair_list(kept[kept["undecided"]][:1]))
    nulls.comparison(0)  # Reasons may quote the data, so blocks do not keep them.
    reason = str(nulls.pairs.named(nulls.undecided[0], 0)).rstrip(".")
    return f"{text}. Some pairs have no test. {reason}"
