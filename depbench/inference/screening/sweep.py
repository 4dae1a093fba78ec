"""The first pass over all pairs: each block gives its strong pairs, and counts the others."""

import json
from collections import Counter
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.inference.screening.blocks import Block, PairList
from depbench.inference.screening.columns import Columns
from depbench.inference.screening.method import Method
from depbench.inference.screening.sequential import Rest, Sequential
from depbench.inference.screening.threads import Workers
from depbench.resampling.shuffle import INDEPENDENT_ROWS

PAIR = np.dtype(
    [
        *((name, np.int32) for name in ("a", "b", "n")),
        *((name, float) for name in ("forward", "backward", "evidence", "correlation")),
        *((name, float) for name in ("pvalue", "rank")),
        *((name, bool) for name in ("bounded", "special", "undecided", "untied")),
    ]
)
"""What is known of a pair. It holds none of the table's values or names."""
Arrays = dict[str, Array]
_STEPS = 200  # In a decade. The p-value of a pair that is only counted is rounded up to one.
_BEYOND = 50_000  # About so many pairs of an unrelated table are kept.


class Floor(NamedTuple):
    """The weakest pair that may still be kept.

    A pair's rank is its p-value. If that is only a bound, the pair goes before all others: its rank
    is the p-value that its resamples so far suggest, less 1.
    """

    rank: float
    evidence: float


def swept(method: Method, workers: Workers, block: Block, floor: Floor) -> Arrays:
    """Score a block, and give each pair the p-value of a first, short test."""
    listed = block.pairs()
    nulls = method.scored(block.columns, listed, workers)
    pairs, bounded = nulls.pairs, np.zeros(len(listed.n), bool)
    pvalues = ranks = np.ones(len(bounded))
    if method.most != 0 and len(listed.n):
        options = method.fdr, method.most
        tests = Sequential(nulls, workers, *options, pool=method.pool, total=method.total)
        pvalues, bounded = tests.first_pvalues()
        suggested = np.minimum(pvalues, (1 + tests.losses) / (1 + tests.draws))
        ranks = np.where(bounded, suggested - 1, pvalues)
    undecided = np.zeros(len(pvalues), bool)
    undecided[[*nulls.undecided]] = True
    evidence = np.fmax(pairs.observed, -np.inf)
    strong = (ranks < floor.rank) | ((ranks == floor.rank) & (evidence >= floor.evidence))
    known = (
        *(block.columns.places[each] for each in (listed.a, listed.b)),
        *(listed.n, pairs.forward, pairs.backward, evidence, nulls.correlation, pvalues, ranks),
        *(bounded, nulls.special, undecided, pairs.untied),
    )
    chosen = np.flatnonzero(strong)
    assumed = Counter(nulls.assumptions.values())
    cleared = np.count_nonzero(~pairs.constant) - assumed.total() - len(nulls.undecided)
    assumed[INDEPENDENT_ROWS] += max(int(cleared), 0)
    steps = np.flatnonzero(counts := np.bincount(_step(pvalues)))
    return {
        "pairs": np.asarray(np.rec.fromarrays([each[chosen] for each in known], PAIR)).view(PAIR),
        "counts": np.array([steps, counts[steps]], np.int32),
        "notes": np.array(json.dumps([assumed, len(nulls.undecided), int(bounded.sum())])),
    }


def settled(method: Method, workers: Workers, columns: Columns, kept: Array, rest: Rest) -> Arrays:
    """Go on with the kept pairs whose p-values are bounds, until each verdict is final."""
    final, going = kept["pvalue"][~kept["bounded"]], kept[kept["bounded"]]
    others = Rest(np.append(rest.values, final), np.append(rest.counts, np.ones(len(final), int)))
    nulls = method.nulls(columns, pair_list(going))
    nulls.pairs.recall(going["evidence"], going["untied"])
    tests = Sequential(nulls, workers, method.fdr, method.most, pool=method.pool, rest=others)
    pvalues, unfinished = tests.run()
    return {"pvalues": pvalues, "unfinished": unfinished}


def pair_list(kept: Array) -> PairList:
    return PairList(*(kept[name].astype(np.int64) for name in PairList._fields))


class Strongest:
    """The ``keep`` strongest pairs of the blocks so far, which may come in any order."""

    def __init__(self, keep: int, method: Method) -> None:
        self.assumed, self.undecided, self.bounded = Counter[str](), 0, 0
        self._keep, self._parts, self._held = keep, [np.empty(0, PAIR)], 0
        self._counts = np.zeros(_step(np.array(5e-324)) + 1, np.int64)
        # If the discoveries fit, none has a p-value above fdr * keep / total.
        share = max(method.fdr * keep, min(keep, _BEYOND)) / method.total
        self.floor = Floor(share if method.most != 0 and method.total > keep else np.inf, -np.inf)

    def add(self, found: Arrays) -> None:
        assumed, undecided, bounded = json.loads(found["notes"].item())
        self.assumed += Counter(assumed)
        self.undecided += undecided
        self.bounded += bounded
        self._counts[found["counts"][0]] += found["counts"][1]
        self._parts.append(found["pairs"])
        self._held += len(found["pairs"])
        if self._held > 1.5 * self._keep:
            self._trim()

    def result(self) -> tuple[Array, Rest]:
        """The kept pairs in the order of the table, and the p-values of all the others."""
        self._trim()
        (kept,) = self._parts
        counts = self._counts - np.bincount(_step(kept["pvalue"]), minlength=len(self._counts))
        steps = np.flatnonzero(counts)
        rest = Rest(10 ** (-steps / _STEPS), counts[steps])
        places = (kept["a"].astype(np.int64) << 32) + kept["b"]
        return kept.take(places.argsort(kind="stable")), rest

    def _trim(self) -> None:
        kept = np.concatenate(self._parts)
        if len(kept) > self._keep:
            order = np.lexsort((kept["b"], kept["a"], -kept["evidence"], kept["rank"]))
            kept = kept[order[: self._keep]]
            self.floor = Floor(kept["rank"][-1], kept["evidence"][-1])
        self._parts, self._held = [kept], len(kept)


def _step(pvalues: Array) -> Array:
    return (-_STEPS * np.log10(pvalues)).astype(np.int64)
