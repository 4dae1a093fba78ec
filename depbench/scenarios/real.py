"""Real data as scenarios: the user's own table, and the small sets that ship with depbench."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import depbench_datasets
import numpy as np

from depbench import registry
from depbench.core.categories import read_sample, with_indicators
from depbench.core.errors import InputError, unknown
from depbench.core.parameters import REQUIRED, read_parameters
from depbench.core.sample import Sample
from depbench.core.scenario import Scenario
from depbench.core.task import DEFAULT_TASK
from depbench.core.validation import complete_sample

Columns: TypeAlias = str | int | tuple[str | int, ...] | None
Choice: TypeAlias = tuple[str, Columns, Columns]
"""A file, and its columns for x and for y."""
_UNNAMED: Choice = "", None, None
_SUMMARIES = {
    "table": "Rows of your own table.",
    "table.planted": "Known components, planted in the noise of your own table.",
    "real.penguins": "Bill length and depth of 342 penguins: three clusters.",
    "real.election": "Age and income class of 944 voters: an arch, with ties.",
    "real.economy": "Unemployment and inflation over 202 quarters.",
    "real.planted_election": "Known components, planted in ten discrete or skewed survey answers.",
    "real.planted_economy": "Known components, planted in twelve nearly collinear economic series.",
}


@dataclass(frozen=True)
class _Source:
    """The values that a scenario carries to the workers, which may not see its files."""

    from_table: type
    shipped: str
    draws: Mapping[Choice, Callable[..., Sample]] = field(default_factory=dict)
    digests: Mapping[Choice, str] = field(default_factory=dict)

    def holding(self, choice: Choice, x: Any, y: Any) -> "_Source":
        if "kinds" in inspect.signature(self.from_table).parameters:
            sample, _ = read_sample({"x": x, "y": y}, "omit")
            x, y, draw = sample.x, sample.y, self.from_table(sample.x, sample.y, kinds=sample.kinds)
        else:
            x, y, _ = complete_sample(with_indicators(x, "x"), with_indicators(y, "y"), "omit")
            draw = self.from_table(x, y)
        digests = {**self.digests, choice: hashlib.sha256(np.hstack([x, y]).tobytes()).hexdigest()}
        return replace(self, draws={**self.draws, choice: draw}, digests=digests)

    def having(self, choices: list[Choice], folder: Path) -> "_Source":
        """A copy that holds these choices too. Each file is read once."""
        source, opened = self, cache(partial(self._open, folder))
        for file, x, y in choices:
            if (file, x, y) not in source.draws:
                names = (None if each is None else [*map(str, _listed(each))] for each in (x, y))
                frames = [opened(file).numbers(each, categories=bool(each)) for each in names]
                source = source.holding((file, x, y), *frames)
        return source

    def _open(self, folder: Path, file: str) -> Any:
        from depbench.tables import ReadOptions
        from depbench.tables.reading import open_table

        own = folder / Path(file).expanduser()
        path = depbench_datasets.path(self.shipped) if self.shipped else own
        return open_table(path, ReadOptions())


def _drawing(source: _Source, doc: str) -> Callable[..., Sample]:
    def draw(
        rng: np.random.Generator,
        trials: int,
        *,
        file: str = "",
        x: Columns = None,
        y: Columns = None,
        **settings: Any,
    ) -> Sample:
        return source.having([(file, x, y)], Path()).draws[file, x, y](rng, trials, **settings)

    draw.__doc__ = doc
    return draw


def _load(source: _Source, scenario: Scenario, folder: Path) -> Scenario:
    """Read what every grid point needs, and refuse now what could not be drawn later."""
    points = [each.values for each in scenario.grid()]
    source = source.having([*map(_choice, points)], folder)
    draw = _drawing(source, scenario.doc)
    for point in points:
        draw(np.random.default_rng(0), 1, **point)
    contents = partial(_file_contents, source) if "file" in scenario.parameters else None
    return replace(scenario, function=draw, load=partial(_load, source), file_contents=contents)


def _choice(point: Mapping[str, Any]) -> Choice:
    return point.get("file", ""), point.get("x"), point.get("y")


def _file_contents(source: _Source, point: Mapping[str, Any]) -> dict[str, str]:
    return {"file": source.having([choice := _choice(point)], Path()).digests[choice]}


def _scenario(
    name: str, task: str, summary: str, shipped: str, given: tuple[Any, Any] | None, **defaults: Any
) -> Scenario:
    """Draw from a ``shipped`` data set, from the ``given`` x and y, or else from a file.

    Of file, x and y, only those named in ``defaults`` are parameters.
    """
    if not (from_table := (own := registry.task_named(task)).from_table):
        raise InputError(f"The {task} task needs a truth that a table does not have.")
    source = _Source(from_table, shipped)
    source = source.holding(_UNNAMED, *given) if given else source
    draw = _drawing(source, f"{summary}\n\n{inspect.getdoc(from_table)}")
    offered = {k: v for k, v in read_parameters(draw, {"rng", "trials"}).items() if k in defaults}
    offered |= read_parameters(from_table.__call__, {"self", "rng", "trials"})
    parameters = {k: replace(v, default=defaults.get(k, v.default)) for k, v in offered.items()}
    return Scenario(
        name=name,
        function=draw,
        parameters=parameters,
        tasks=(own,),
        load=partial(_load, source),
        own_rows=not shipped,
    )


def table_scenario(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    task: str = DEFAULT_TASK,
    name: str = "table",
    **settings: Any,
) -> Scenario:
    """Make a scenario from your own data, to learn which detector is best on data like yours.

    Parameters
    ----------
    x, y : arrays, Series, DataFrames or column names
        The two variables, with a sample in each row. Rows with a missing value are left out.
    data : pandas.DataFrame, optional
        The table whose columns ``x`` and ``y`` name.
    task : "independence" or "order"
        For independence, each trial takes some of the rows. For order, the rows are the noise in
        which known components are planted.
    name : str
        The scenario's label in a study.
    **settings
        ``n``, the rows in each trial, and for order ``rho`` and ``snr``. A list is a grid axis.

    Returns
    -------
    Scenario
        The scenario, to be given to a `Study`.

    Examples
    --------
    >>> penguins = pd.read_csv(depbench_datasets.path("penguins"))
    >>> bills = db.table_scenario("bill_length_mm", "bill_depth_mm", data=penguins, n=40)
    >>> bills.draw(np.random.default_rng(0), trials=5)
    <Sample of x (5, 40, 1), y (5, 40, 1)>
    """
    if data is not None:
        x, y = _columns(data, _listed(x)), _columns(data, _listed(y))
    return _scenario(name, task, "Rows of your own data.", "", (x, y)).with_params(**settings)


def _listed(columns: Any) -> list[Any]:
    return list(columns) if isinstance(columns, list | tuple) else [columns]


def _columns(frame: Any, names: list[Any]) -> Any:
    for name in names:
        if name not in frame:
            raise unknown("column", name, frame)
    return frame[names]


def _built_in(name: str, shipped: str = "", task: str = DEFAULT_TASK, **defaults: Any) -> Scenario:
    return _scenario(name, task, _SUMMARIES[name], shipped, None, **defaults)


table = _built_in("table", file=REQUIRED, x=REQUIRED, y=REQUIRED)
planted = _built_in("table.planted", task="order", file=REQUIRED, x=None, y=None)
penguins = _built_in("real.penguins", "penguins", x="bill_length_mm", y="bill_depth_mm")
election = _built_in("real.election", "election", x="age", y="income", n=100)
economy = _built_in("real.economy", "economy", x="unemp", y="infl", n=100)
planted_election = _built_in("real.planted_election", "election", task="order")
planted_economy = _built_in("real.planted_economy", "economy", task="order")
