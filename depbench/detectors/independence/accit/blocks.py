"""The forms of dependence that accit looks for in two columns, and their prior weights."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.families import (
    ARCS,
    BELL,
    FINE_FROM,
    FREQUENCIES,
    RANKS,
    RESPONSES,
    SCORE,
    TRAITS,
    VALUES,
    WAVES,
)
from depbench.detectors.independence.accit.weights import COEFFICIENTS

# What a block measures: all its correlations, its strongest wave, its leading direction, or how a
# response differs between the other column's levels, in no order.
ALL, PEAK, LEADING, STEPS = range(4)
_FITTED_ROWS = 20, 1100  # Beyond these, the prior stays as it is at the nearer one.


class Block(NamedTuple):
    """The hypothesis that these features of x are correlated with those of y."""

    x: range
    y: range
    kind: int = ALL
    fewest_rows: int = 0
    form: str = ""
    mirrored: int = 0
    """1 if it is its form with x and y exchanged."""


class Prior(NamedTuple):
    """The blocks for some number of rows, and the same as arrays that kernels can read."""

    blocks: list[Block]
    sizes: Array
    """What the first two coefficients multiply: 1, and a log of the number of rows."""
    spans: Array
    """A row for each run of features that is a side of some block: its start and stop."""
    sides: Array
    """A row for each block: its span of x, that of y, and its kind."""
    slopes: Array
    """A row for each block: its log weight, and what each trait of x and then of y adds to that."""
    paired: Array
    """The features, responses aside, that some block sets against more than a response."""


def _up_to(family: int, k: int) -> range:
    return range(family, family + k)


def _waves(start: int, stop: int) -> range:
    return range(WAVES + 2 * start, WAVES + 2 * stop)


_FEATURES = {
    "steps": range(0),
    "score": _up_to(SCORE, 1),
    "core": _up_to(BELL, 1),
    "spread": _up_to(BELL + 1, 1),
    "level": _up_to(VALUES, 1),
    "square": _up_to(VALUES + 1, 1),
    "arc": _up_to(ARCS, 1),
    "bow": _up_to(ARCS + 1, 1),
    "rank": _up_to(RANKS, 1),
    "bell": _up_to(BELL, 2),
    **{f"values{k}": _up_to(VALUES, k) for k in (2, 3)},
    **{f"arcs{k}": _up_to(ARCS, k) for k in range(2, 9)},
    **{f"ranks{k}": _up_to(RANKS, k) for k in range(2, 33)},
    **{
        f"waves{k}": _waves(*each) for k, each in enumerate(pairwise([0, 4, 9, 19, FREQUENCIES]), 1)
    },
}


def _form(name: str) -> Block:
    """From a name such as "ranks6 level". A third word makes it LEADING."""
    first, second, *leading = name.split()
    x, y = _FEATURES[first], _FEATURES[second]
    kind = LEADING if leading else {"waves": PEAK, "steps": STEPS}.get(first[:5], ALL)
    is_fine = x.stop > RANKS + 16 or y.stop >= RANKS + 8
    return Block(x, y, kind, max(FINE_FROM, len(x) * len(y)) * is_fine, name)


FORMS = {name: _form(name) for name in COEFFICIENTS}


@lru_cache(maxsize=1024)
def prior(n: int) -> Prior:
    """List the blocks for n rows. Each lopsided form enters both ways round."""
    blocks = [each for each in FORMS.values() if n >= each.fewest_rows]
    blocks += [each._replace(x=each.y, y=each.x, mirrored=1) for each in blocks if each.x != each.y]
    sizes = np.array([1, np.log(np.clip(n, *_FITTED_ROWS) / 80)])
    rows = ((np.array(COEFFICIENTS[each.form]), each.mirrored) for each in blocks)
    slopes = [[row[:2] @ sizes, *np.roll(row[2:], TRAITS * mirrored)] for row, mirrored in rows]
    responses = {_FEATURES["spread"], _FEATURES["level"]}
    paired = {k for b in blocks if not {b.x, b.y} & responses for k in b.x}
    # The first wave speaks for all in a search for the strongest.
    sides = [b._replace(x=b.x[:2], y=b.y[:2]) if b.kind == PEAK else b for b in blocks]
    spans = list(dict.fromkeys(each for b in sides for each in (b.x, b.y)))
    return Prior(
        blocks,
        sizes,
        np.array([(each.start, each.stop) for each in spans]),
        np.array([(spans.index(b.x), spans.index(b.y), b.kind) for b in sides]),
        np.array(slopes),
        np.array(sorted(paired - {RESPONSES, RESPONSES + 1})),
    )
