"""The sign, strength and form of each pair of a screen."""

import numpy as np
import pandas as pd

from depbench.core.validation import Array
from depbench.inference.description.bins import binned
from depbench.inference.description.forms import LABELS, RECORD, SHARED, describe_pairs
from depbench.inference.description.shared_values import shared_values
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.pair_nulls import PairNulls
from depbench.inference.screening.threads import Workers

TURNED = [f"{each} (a against b)" for each in LABELS]
"""The forms that describe column a as it changes with b, and not the other way round."""
_FORMS = np.array([LABELS, TURNED], dtype=object)
_CHUNK, _CHUNK_CELLS = 4096, 2**20


def described(
    nulls: PairNulls, workers: Workers, found: Array | None, adjusted: bool = False
) -> dict[str, tuple[Array, Array]]:
    """Each variable's values for the pairs (a, b), and for (b, a).

    Only the pairs that were ``found`` dependent get a form; without tests, those that plainly
    have one. Series and groups are described by what was tested, since raw values share trends.
    Pairs that were ``adjusted`` for z have no raw strength, even if they hold categories.
    """
    pairs, known = nulls.pairs, np.zeros(len(nulls.special), bool) if found is None else found
    unordered = np.array([bool(each and not each.ordered) for each in pairs.columns.levels])
    columns, records = binned(pairs.columns.values, unordered), np.zeros(len(known), RECORD)

    def describe(chunk: Array) -> None:
        records[chunk] = describe_pairs(columns, pairs.a[chunk], pairs.b[chunk], known[chunk])

    def describe_parts(i: int) -> None:
        views = [np.hstack(part.sample[:2]).T for part in nulls.described(i)]
        seen = np.concatenate(
            [describe_pairs(binned(k), [0], [1], [len(views) == 1]) for k in views]
        )
        records[i] = seen[np.argmax(seen["form"] > 0)]

    workers.run("Forms", describe, np.arange(len(known)), _CHUNK)
    changed = ~np.isnan(nulls.correlation) & ~unordered[pairs.a] & ~unordered[pairs.b]
    records["sign"][changed] = np.sign(nulls.correlation[changed])
    measured = changed | adjusted
    records["sign"][adjusted & ~changed] = 0
    records["strength"][measured] = np.abs(nulls.correlation[measured])
    pairs.each(workers, "Forms", describe_parts, np.flatnonzero(changed & known), cost=64)
    if found is not None or adjusted:
        records["form"][~known] = records["mirror"][~known] = 0

    numbers = np.array([each is None for each in pairs.columns.levels])
    chosen = np.flatnonzero((known | (records["form"] > 0)) & numbers[pairs.a] & numbers[pairs.b])
    shared = chosen[
        ~np.isnan(shared_values(pairs.columns.values, pairs.a[chosen], pairs.b[chosen]))
    ]
    records["form"][shared] = records["mirror"][shared] = SHARED
    sign = np.where(records["form"] == SHARED, 0.0, records["sign"])
    forms = (
        _FORMS[(records[away] & ~np.isin(records[form], (0, SHARED))).astype(int), records[form]]
        for form, away in (("form", "turned"), ("mirror", "mirror_turned"))
    )
    return {
        "sign": (sign, sign),
        "strength": (records["strength"],) * 2,
        "form": (next(forms), next(forms)),
    } | ({"plain_sign": (_raw_trends(pairs, unordered),) * 2} if adjusted else {})


def turned(forms: Array) -> Array:
    """The same forms, said of the pairs with a and b exchanged."""
    opposite = dict(zip(LABELS[1:SHARED], TURNED[1:SHARED], strict=True))
    opposite |= {v: k for k, v in opposite.items()}
    return np.array([opposite.get(each, each) for each in forms], dtype=object)


def _raw_trends(pairs: ColumnPairs, unordered: Array) -> Array:
    """The sign of each pair's rank correlation, or 0 where chance explains it."""
    ranks = pd.DataFrame(pairs.columns.values.T).rank().to_numpy().T
    trends, step = np.empty(len(pairs.n)), _CHUNK_CELLS // ranks.shape[1] + 1
    for chunk in (slice(start, start + step) for start in range(0, len(trends), step)):
        both = np.stack([ranks[pairs.a[chunk]], ranks[pairs.b[chunk]]])
        both[:, np.isnan(both).any(axis=0)] = np.nan
        x, y = np.nan_to_num(both - np.nanmean(both, axis=2, keepdims=True))
        trends[chunk] = np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y)).clip(1e-9)
    clear = (np.abs(trends) * np.sqrt(pairs.n) > 2) & ~unordered[pairs.a] & ~unordered[pairs.b]
    return np.where(clear, np.sign(trends), 0.0)
