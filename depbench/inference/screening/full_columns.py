"""A table's columns without empty cells, which are prepared once for all of their pairs."""

import threading
from typing import Any

import numpy as np

from depbench.core.detector import Detector
from depbench.core.sample import Kind
from depbench.core.validation import Array, read_only
from depbench.inference.screening.columns import Columns
from depbench.resampling.detector_calls import generator, guarded
from depbench.resampling.null_law import is_untied

_MOST_CELLS = 2**22  # Prepared columns can be many times their own size.
_LEAST_ROWS = 200  # However short they are.


class FullColumns:
    """As many of them as fit in memory. Nothing is prepared until it is asked for."""

    def __init__(self, detector: Detector, columns: Columns, seed: int) -> None:
        self._detector, self.columns, self._seed = detector, columns, seed
        values, self._kinds = columns.values, np.array(columns.kinds)
        full = columns.present.all(axis=1) & (values != values[:, :1]).any(axis=1)
        self.held = full & (np.cumsum(full) * max(values.shape[1], _LEAST_ROWS) <= _MOST_CELLS)
        self.all_fit = bool((self.held == full).all())
        self.slots = np.zeros(len(full), np.int64)
        """Each held column's place among the prepared ones of its kind."""
        for chosen in (self.held & (self._kinds == kind) for kind in set(columns.kinds)):
            self.slots[chosen] = np.arange(chosen.sum())
        self.untied = np.zeros(len(full), bool)
        if detector.ranks_only:
            self.untied[self.held] = [is_untied(view) for view in values[self.held, :, None]]
        self._prepared: dict[Kind, Any] = {}
        self._preparing = threading.Lock()

    def of_kind(self, kind: Kind) -> Any:
        """The held columns of a kind, among which `Pairs` then choose."""
        with self._preparing:
            if kind not in self._prepared:
                chosen = np.flatnonzero(self.held & (self._kinds == kind))
                self._prepared[kind] = self.prepare(self.columns.values[chosen, :, None], chosen)
            return self._prepared[kind]

    def prepare(self, views: Array, positions: Array) -> Any:
        """Any rows of columns of one kind. A column's random choices are the same in each block."""
        detector, places = self._detector, self.columns.places[positions].tolist()
        rngs = [rng for k in places if (rng := generator(detector, self._seed, k, 1))]
        kinds = (self.columns.kinds[positions[0]],)
        return guarded(detector, detector.prepared, read_only(views), rngs, kinds)
