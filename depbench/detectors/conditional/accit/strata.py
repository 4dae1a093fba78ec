"""accit where z has few values, so that permuting within them is exact."""

import numpy as np
import scipy

from depbench.core.categories import indicators
from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.conditional.accit.evidence import Weights, averaged
from depbench.numerics.normal_scores import normal_scores
from depbench.numerics.scaling import standard_columns
from depbench.registry.resolve import detector_for
from depbench.resampling.given import OwnLaw, Side
from depbench.resampling.strata import orders_within
from depbench.resampling.within_strata import aligned
from depbench.tasks.independence.task import INDEPENDENCE

_ANY_FORM = 0.4  # The weight of the plain accit, on the aligned values.
_TRENDS = Weights(0.3, 0.18), Weights(0.09, 0.03)  # One for all strata, and one for each.
_MOST_SUMS, _PIECE_VALUES = 2000, 2**18


class _Aligned:
    """One side, with the strata's levels and spreads taken out."""

    def __init__(self, side: Side) -> None:
        strata, sizes = side.given.strata, np.bincount(side.given.strata)
        self.plain = detector_for(INDEPENDENCE, "accit")
        view = aligned(side.view, strata) if len(sizes) > 1 else side.view
        view = np.where(np.array(side.kinds) == "category", side.view, view)
        self.prepared = self.plain.prepared(view[None], kinds=side.kinds)
        scores = indicators(view, side.kinds).copy()
        for column in scores.T:
            if len(np.unique(column)) > 3 * len(sizes):
                column[:] = normal_scores(column[:, None])[:, 0]
            column -= (np.bincount(strata, column) / sizes)[strata]
        self.scores = standard_columns(scores.round(12))
        self.squares = np.transpose([np.bincount(strata, each**2) for each in self.scores.T])


def within_strata(x: Side, y: Side, seed: int) -> OwnLaw:
    """ln(1 + the averaged Bayes factor) of one trend, of one in each stratum, and of any form."""
    strata, first, second = x.given.strata, x.once(_Aligned), y.once(_Aligned)
    sizes, n = np.bincount(strata), len(strata)
    # Each stratum's sum of products has this variance under permutation.
    variances = (
        first.squares[..., None] * second.squares[:, None] / (sizes - 1).clip(1)[:, None, None]
    )
    variances = variances.reshape(len(sizes), -1).clip(1e-20)
    width, by_stratum = variances.shape[1], variances.size <= _MOST_SUMS
    places = strata[:, None] * by_stratum * first.scores.shape[1] + np.arange(first.scores.shape[1])
    rows = np.repeat(np.arange(n), places.shape[1])
    summing = scipy.sparse.csr_array((first.scores.ravel(), (places.ravel(), rows)))

    def statistics(orders: Array) -> Array:
        own = first.plain.score(first.prepared, second.prepared, Pairs.permuting(orders))
        if len(sizes) == 1:
            return own
        sums = summing @ second.scores[orders.T].reshape(n, -1)
        sums = sums.reshape(-1, first.scores.shape[1], len(orders), second.scores.shape[1])
        sums = sums.transpose(2, 0, 1, 3).reshape(len(orders), -1, width)
        families = [sums.sum(axis=1) / np.sqrt(variances.sum(axis=0))]
        if by_stratum:
            families.append((sums / np.sqrt(variances)).reshape(len(orders), -1))
        trends = averaged(np.hstack(families), [k.shape[1] for k in families], _TRENDS)
        return np.asarray(np.logaddexp(own + np.log(_ANY_FORM), np.log(1 - _ANY_FORM + trends)))

    def draw(seed: int, start: int, count: int) -> Array:
        step, stop = max(_PIECE_VALUES // second.scores.size, 1), start + count
        pieces = (
            orders_within(strata, seed, k, min(step, stop - k)) for k in range(start, stop, step)
        )
        return np.concatenate([*map(statistics, pieces)])

    return OwnLaw(float(statistics(np.arange(n)[None])[0]), draw, seed, "permutations")
