"""What the explorer asks about a user's table, and how the answers are computed."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd
import xarray as xr

from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.inference.conditional.result import ConditionalResult
from depbench.inference.independence import IndependenceResult, independence_test
from depbench.inference.screening.columns import as_frame, distinct_names, read_columns, take_labels
from depbench.inference.screening.given_pairs import take_given
from depbench.inference.screening.rows import Rows, screened_rows
from depbench.inference.screening.screen import ranked, screen
from depbench.inference.screening.targets import is_table, with_targets
from depbench.resampling.shuffle import INDEPENDENT_ROWS
from depbench.views.plots.analyses.screen_cells import Cells, cells_of

Answer = IndependenceResult | ConditionalResult
_MOST_CELLS = 100  # Along a side of the map. Smaller ones could not be aimed at.


@dataclass(frozen=True, eq=False)
class Passed:
    """An argument that is not a name, such as another table, in a form that a control can hold."""

    value: Any


Named = tuple[str, ...] | Passed
"""The columns that have a role, or what was passed in their place."""


class Question(NamedTuple):
    """The options of `screen` that decide which rows and columns it tests."""

    time: Named = ()
    groups: Named = ()
    given: Named = ()
    against: Named = ()
    sampling: str | Passed = "auto"

    def arguments(self) -> dict[str, Any]:
        def argument(role: str, choice: Any) -> Any:
            if not isinstance(choice, tuple):
                return choice.value if isinstance(choice, Passed) else choice
            return None if not choice else choice[0] if role in ("time", "groups") else [*choice]

        return {role: argument(role, choice) for role, choice in self._asdict().items()}


class Screening(NamedTuple):
    screened: xr.Dataset
    pairs: pd.DataFrame
    cells: Cells

    def shuffled(self, x: str, y: str) -> bool | None:
        """Whether the screen permuted this pair's rows freely; None if it did not test the pair."""
        a, b = (self.pairs[side] for side in "ab")
        found = self.pairs[a.isin((x, y)) & b.isin((x, y))]
        return bool(found["shuffled"].iloc[0]) if found["pvalue"].notna().any() else None


class _Variables(NamedTuple):
    frame: pd.DataFrame
    """The columns that are screened or are targets, under the names that the screen gives them."""
    z: pd.DataFrame | None
    time: Any
    groups: Any


class ExploredTable:
    """Screens a table, and tests a pair of its columns on the rows and the null of that screen."""

    def __init__(self, table: Any, seed: int, jobs: int | None) -> None:
        self._table = copy(table)  # The caller may go on to change their own.
        self._frame = as_frame(self._table)
        self._jobs, self._options = jobs, {"rng": seed, "progress": False}
        self._variables, self._layout = lru_cache(1)(self._split), lru_cache(1)(self._arrange)
        self.names = list(dict.fromkeys(map(str, self._frame.columns)))

    def choice(self, role: str, argument: Any) -> Named | str:
        """One of the arguments in `Question`, as its control holds it."""
        if role == "sampling":
            return argument if isinstance(argument, str) else Passed(argument)
        if argument is None:
            return ()
        if isinstance(argument, str | int) or (
            isinstance(argument, Hashable) and str(argument) in self.names
        ):
            argument = [argument]
        elif role in ("time", "groups") or is_table(argument, len(self._frame)):
            return Passed(copy(argument))
        elif not isinstance(argument, Iterable):
            argument = [argument]
        names = tuple(dict.fromkeys(map(str, argument)))
        for name in (each for each in names if each not in self.names):
            raise unknown("column", name, self.names)
        return names

    def variables(self, question: Question) -> list[str]:
        """The columns that may be x or y."""
        return list(self._variables(question).frame.columns)

    def rows(self, question: Question) -> int:
        return len(self._layout(question).layout.rows)

    def has_categories(self, question: Question, x: str, y: str) -> bool:
        with suppress(InputError):  # The tests will say what is wrong.
            return "category" in read_columns(self._variables(question).frame[[x, y]]).kinds
        return False

    def screen(self, question: Question, detector: Detector, **options: Any) -> Screening:
        options |= question.arguments() | self._options
        screened = screen(self._table, detector, jobs=self._jobs, **options)
        pairs = ranked(screened).astype({"a": str, "b": str})
        return Screening(screened, pairs, cells_of(screened, _MOST_CELLS))

    def pair(self, question: Question, x: str, y: str) -> pd.DataFrame:
        """x, y and then z, in the rows that the screen takes, which are indexed by position."""
        frame, z, *_ = self._variables(question)
        table = pd.concat([frame[[x, y]], z], axis=1).reset_index(drop=True)
        return table.iloc[self._layout(question).layout.rows]

    def test(
        self,
        question: Question,
        pair: tuple[str, str],
        shuffled: bool | None,
        detector: Detector,
        **options: Any,
    ) -> Answer:
        """``shuffled`` is the screen's choice of null, which it makes from the whole table."""
        (layout, sampling, preface), table = self._layout(question), self.pair(question, *pair)
        if preface:  # The screen takes the places of copies for gaps.
            table = table.reindex(range(len(self._frame)))
        z = table.iloc[:, 2:] if table.shape[1] > 2 else None
        options |= self._options | {"given": z, "nan_policy": "omit"}

        def test(**rows: Any) -> Answer:
            return independence_test(table.iloc[:, 0], table.iloc[:, 1], detector, **options | rows)

        if options["max_lag"]:
            sampling, preface = question.arguments()["sampling"], preface * (sampling == "auto")
        if z is not None or options["max_lag"] or sampling != "auto":
            shuffled = None
        time = layout.time if layout.dates is None else layout.dates
        if shuffled:
            result = test(sampling="independent")
        else:
            result = test(sampling=sampling, time=time, groups=layout.groups)
        if shuffled is False and result.assumed.startswith(INDEPENDENT_ROWS):
            result = test(sampling="series", time=time)  # Other columns showed it to be one.
        result = replace(result, assumed=preface + result.assumed)
        result.to_dict()  # It works out what is left for first use, which would hold up drawing.
        return result

    def _split(self, question: Question) -> _Variables:
        time, groups, given, against, _ = question.arguments().values()
        frame = with_targets(self._table, against, time, groups)[0]
        frame, z = take_given(frame, given, time, groups)
        frame, time, groups = take_labels(frame, time, groups)
        names = [*map(str, distinct_names([*frame.columns]))]
        return _Variables(frame.set_axis(names, axis=1), z, time, groups)

    def _arrange(self, question: Question) -> Rows:
        frame, z, time, groups = self._variables(question)
        return screened_rows(frame, z, question.arguments()["sampling"], time, groups)
