"""The decorators that make a plain function a detector, a scenario or a null scheme."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, TypedDict, Unpack, get_args, overload

from depbench import registry
from depbench.core.answers import Returns
from depbench.core.component import argument_names
from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.core.null_scheme import NullScheme
from depbench.core.parameters import read_parameters
from depbench.core.scenario import Scenario
from depbench.core.selectors import name_of
from depbench.core.task import DEFAULT_TASK, Task

Function = Callable[..., Any]
Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


class DetectorOptions(TypedDict, total=False):
    name: str
    task: str | Task | Sequence[str | Task]
    returns: Returns
    batch: bool | Function
    prepare: Function
    pvalue: Function
    shortcut: Function
    explain: Function
    compare: Function
    variants: Sequence[Detector]
    univariate: bool
    complex: bool
    categories: bool
    min_n: int
    max_n: int
    ranks_only: bool
    oracle: bool
    waivers: Mapping[str, str]
    depends: Paths


class ScenarioOptions(TypedDict, total=False):
    name: str
    task: str | Task
    independent: bool
    depends: Paths


@overload
def detector(function: Function, /, **options: Unpack[DetectorOptions]) -> Detector: ...
@overload
def detector(**options: Unpack[DetectorOptions]) -> Callable[[Function], Detector]: ...
def detector(function: Function | None = None, /, **options: Any) -> Any:
    """Make ``function(x, y, *, parameters)`` a detector, known to selectors by its name.

    ``x`` and ``y`` are read-only float arrays of shape (n, dim_x) and (n, dim_y). A function with
    an ``rng`` argument gets a generator of its own for each trial. The functions given as
    ``batch``, ``prepare``, ``pvalue`` and ``explain`` receive the parameters that they name.

    Parameters
    ----------
    function : function
        It takes one sample. Its other arguments become parameters, which selectors can set.
    name : str, default the function's name
        What selectors call it.
    task : name or Task, or a list of them, default "independence"
        It sets the function's inputs and what it returns: for independence, a statistic that
        grows with dependence. A test may instead return (statistic, p), a result with a
        ``pvalue`` as SciPy's have, or True to reject.
    returns : "statistic", "pvalue" or "decision", optional
        What a bare number from a test is.
    batch : bool or function
        True if the function takes (trials, n, dim) arrays, and a list of generators as ``rng``,
        and returns an output for each trial. Or a second function that does.
    prepare : function
        ``prepare(views)`` does the per-variable work for views of shape (count, n, dim), and may
        take a list of generators as ``rng``. The detector is then ``function(x, y, pairs)`` on
        what it returned: see `Pairs`. It may take ``compared_with=None``; given a number, it need
        only return values on the right side of that.
    pvalue : function
        The detector's own p-value, ``pvalue(x, y)`` on one sample. It may take ``statistic``,
        and parameters that the function itself does not.
    shortcut : function
        ``shortcut(x, y, left, right)``, on prepared variables, returns None or a function of
        ``(count, rng)`` that draws from the permutation law of the statistic without permuting.
    explain : function
        ``explain(x, y)`` returns the `Finding` that a test reports and plots.
    compare : function
        For a conditional test whose work on z, and on each variable, a screen should do once:
        ``compare(x, y, rng)`` on two ``Side`` objects gives the statistic with its null law.
    variants : detectors
        They go by this one's name in their own tasks, whose inputs may be others.
    univariate, complex : bool
        Whether it takes only one column on each side, and whether it takes complex numbers.
    min_n, max_n : int
        The fewest and the most rows that it takes. For any other limit, raise `NotApplicable`.
    categories : bool
        Whether it takes columns of categories too, as codes. An argument ``kinds`` tells which they
        are: for ``prepare`` by column, and otherwise as in `Sample`.
    ranks_only : bool
        Whether only the ranks matter, so that untied samples of one size share a null law.
    oracle : bool
        Whether the function takes the scenario's ``truth``. Oracles are never ranked.
    waivers : mapping
        The checks of ``depbench check`` that do not apply, each with its reason.
    depends : path or list of paths
        Files or folders that only rare trials read. Stored trials count while they are unchanged.

    Returns
    -------
    Detector
        The detector. If only options were given, a decorator that makes it.

    Examples
    --------
    >>> @db.detector(univariate=True)
    ... def agreement(x, y, *, centre=0):
    ...     return ((x > centre) == (y > centre)).mean()
    >>> db.statistic([1, 2, 3, 4], [1, 3, 2, 4], "agreement[centre=2]")
    0.5
    """
    return _define(registry.detectors, make_detector, function, options)


@overload
def scenario(function: Function, /, **options: Unpack[ScenarioOptions]) -> Scenario: ...
@overload
def scenario(**options: Unpack[ScenarioOptions]) -> Callable[[Function], Scenario]: ...
def scenario(function: Function | None = None, /, **options: Any) -> Any:
    """Make ``function(rng, *, parameters)`` a scenario, known to selectors by its name.

    The function returns one dependent sample ``x, y``, or ``Sample(x, y, truth)``. If it has a
    ``trials`` argument it returns that many at once, along a new first axis. Null samples take x
    and y from two separate draws, with y shuffled if a column is fixed or sorted, unless the
    function has a ``null`` argument and draws its own.
    Call the number of rows ``n``, and the numbers of columns ``dim``, or ``dim_x`` and ``dim_y``.

    Parameters
    ----------
    function : function
        It draws from ``rng``. Its other arguments become parameters, which selectors can set.
    name : str, default the function's name
        What selectors call it.
    task : name or Task, default "independence"
        It sets the variables to return, and the truth that must come with them.
    independent : bool
        Whether x and y are in fact independent, so that the scenario measures size and not power.
    depends : path or list of paths
        Files or folders that only rare trials read. Stored trials count while they are unchanged.

    Returns
    -------
    Scenario
        The scenario. If only options were given, a decorator that makes it.

    Examples
    --------
    >>> @db.scenario
    ... def parabola(rng, *, n=100, noise=1.0):
    ...     x = rng.normal(size=n)
    ...     return x, x**2 + noise * rng.normal(size=n)
    >>> db.Study("dcor", "parabola[noise=[1,2,4]]").scenarios["parabola"].axes
    {'noise': [1.0, 2.0, 4.0]}
    """
    return _define(registry.scenarios, make_scenario, function, options)


def null_scheme(function: Function) -> NullScheme:
    """Make ``function(sample, *, parameters)`` a null scheme, which ``sampling=`` can then name.

    Parameters
    ----------
    function : function
        It takes one `Sample` and returns a `Null`, or raises `NotApplicable`. If it has an
        argument ``resamples``, that is the number that will be drawn, or None if it is not known.

    Returns
    -------
    NullScheme
        The scheme, which has the function's name.

    Examples
    --------
    >>> @db.null_scheme
    ... def rotated(sample):
    ...     def draw(seed, start, count):
    ...         return np.array([np.roll(range(sample.n), start + k + 1) for k in range(count)])
    ...     return db.Null("the rows form a ring", [db.Resamples(sample, draw, total=sample.n - 1)])
    >>> x = np.random.default_rng(0).normal(size=20)
    >>> db.independence_test(x, x, "pearson", sampling="rotated").pvalue
    0.05
    """
    return _define(registry.null_schemes, make_null_scheme, function, {})


def _define(catalogue: Any, make: Function, function: Function | None, options: Any) -> Any:
    """Make a component and register it. Without a function, give the decorator that will."""
    if function is None:
        return lambda function: _define(catalogue, make, function, options)
    made = make(function, **options)
    catalogue.defined[made.name] = made
    return made


def make_detector(function: Function, **options: Any) -> Detector:
    """A detector that is not registered."""
    fields = _fields(function, options, DetectorOptions)
    if variants := tuple(options.get("variants", ())):
        fields["variants"] = variants
        fields["tasks"] += tuple(task for each in variants for task in each.tasks)
    data = (*fields["tasks"][0].inputs, *["pairs"] * bool(options.get("prepare")))
    names = argument_names(function)
    if len(names) < len(data) and "args" not in names:
        raise InputError(f"The detector {fields['name']} must take {', '.join(data)}.")
    if "truth" in names and not options.get("oracle"):
        raise InputError(f"{fields['name']} takes truth, so it must declare oracle=True.")
    given = {*names[: len(data)], "rng", "truth", *["kinds"] * bool(options.get("categories"))}
    given |= {"compared_with"} if options.get("prepare") else set()
    parameters = read_parameters(function, given, functions=True)
    if own := options.get("pvalue"):
        offered = {*argument_names(own)[: len(fields["tasks"][0].inputs)], "statistic", "kinds"}
        parameters |= read_parameters(own, {*offered, *given, *names}, functions=True)
    if (returns := options.get("returns")) not in (None, *get_args(Returns)):
        raise unknown("value of returns", returns, get_args(Returns))
    if returns not in (None, "statistic") and options.get("prepare"):
        raise InputError(f"{fields['name']}: the prepared form returns statistics; add pvalue=.")
    return Detector(**fields, parameters=parameters)


def make_scenario(function: Function, **options: Any) -> Scenario:
    """A scenario that is not registered."""
    fields = _fields(function, options, ScenarioOptions)
    if "rng" not in argument_names(function):
        raise InputError(f"The scenario {fields['name']} must take rng, and draw from it.")
    return Scenario(**fields, parameters=read_parameters(function, {"rng", "trials", "null"}))


def make_null_scheme(function: Function, **_: Any) -> NullScheme:
    """A null scheme that is not registered."""
    name = _name(function)
    parameters = read_parameters(function, {*argument_names(function)[:1], "resamples"})
    return NullScheme(name=name, function=function, parameters=parameters)


def _fields(function: Function, options: dict[str, Any], valid: type) -> dict[str, Any]:
    for option in options.keys() - valid.__annotations__.keys():
        raise unknown("option", option, valid.__annotations__)
    name, task = _name(function), options.pop("task", DEFAULT_TASK)
    tasks = tuple(map(_task, task if isinstance(task, list | tuple) else [task]))
    return options | {"name": options.get("name") or name, "function": function, "tasks": tasks}


def _name(function: Function) -> str:
    if not callable(function):
        raise InputError(f"Expected a function or a selector, not {function!r}.")
    return name_of(function)


def _task(task: str | Task) -> Task:
    """A task that is given as an object becomes known by its name, as results refer to it."""
    if not isinstance(task, Task):
        return registry.task_named(task)
    if task.name not in registry.tasks.installed:
        registry.tasks.defined[task.name] = task
    return task
