"""The samples that the checks show to a detector. They are the same on every run."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from depbench import registry
from depbench.core.answers import Answer
from depbench.core.detector import Detector
from depbench.core.errors import NotApplicable
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.registry.resolve import resolve_scenario

Change = Callable[[Array, Array], tuple[Array, Array]]


class Fault(Exception):
    """A detector broke a rule. A `Task`'s own check raises it, with a message that shows how.

    Examples
    --------
    >>> from depbench.conformance import Fault, draw, outputs
    >>> def never_negative(detector):
    ...     if outputs(detector, draw(detector, 10)).min() < 0:
    ...         raise Fault("It gave a negative value.")
    >>> never_negative(db.detector(lambda x, y: -1, name="minus_one"))
    Traceback (most recent call last):
    depbench.conformance.probes.Fault: It gave a negative value.
    """


def draw(
    detector: Detector,
    trials: int,
    *,
    null: bool = False,
    extra_rows: int = 0,
    extra_columns: int = 0,
    seed: int = 0,
    **settings: Any,
) -> Sample:
    """Draw samples for a check, from the scenario that the detector's task names as its probe.

    Parameters
    ----------
    detector : Detector
        The detector under test. The number of rows stays within its limits.
    trials : int
        The number of samples.
    null : bool
        Whether to draw them without the dependence.
    extra_rows, extra_columns : int
        How much larger to make each sample than the probe's usual one.
    seed : int
        The same seed gives the same samples.
    **settings
        Other parameters of the probe.

    Returns
    -------
    Sample
        A batch, whose variables have the shape (trials, n, dim).

    Examples
    --------
    >>> from depbench.conformance import draw
    >>> product = db.detector(lambda x, y: (x * y).mean(), name="product")
    >>> len(draw(product, trials=5, null=True).x)
    5
    """
    task = detector.task
    own = (each for each in registry.scenarios.entries().values() if each.serves(task.name))
    if not (probe := task.probe or next(own, None)):
        raise NotApplicable(f"The {task.name} task has no scenario to draw from.")
    values = (scenario := next(resolve_scenario(probe).grid())).values
    if "n" in values:
        n = max(values["n"], detector.min_n) + extra_rows
        settings["n"] = min(n, detector.max_n or n)
    settings |= {name: values[name] + extra_columns for name in {"dim", "dim_y"} & {*values}}
    rng = np.random.default_rng([seed, null])
    return scenario.with_params(**settings).draw(rng, trials, null=null)


def generators(trials: int, seed: int = 0) -> list[np.random.Generator]:
    """Trial t gets the generator ``seed + t``, so it can be replayed alone."""
    return [np.random.default_rng(seed + trial) for trial in range(trials)]


def answers(detector: Detector, sample: Sample, seed: int = 0) -> list[Answer]:
    """What a study would record for each trial."""
    detector.admit(sample)
    return detector.answers(sample, generators(len(sample[0]), seed))


def outputs(detector: Detector, sample: Sample, seed: int = 0) -> Array:
    """Run a detector on each trial of a batch, as a study would.

    Parameters
    ----------
    detector : Detector
        The detector under test.
    sample : Sample
        A batch, such as `draw` gives.
    seed : int
        The seed of the first trial's generator, for a detector that takes one.

    Returns
    -------
    array
        Each trial's output, or -log10 of a p-value that came with it.

    Examples
    --------
    >>> from depbench.conformance import outputs
    >>> total = db.detector(lambda x, y: (x * y).sum(), name="total")
    >>> batch = db.Sample(np.ones((2, 5, 1)), np.ones((2, 5, 1)))
    >>> outputs(total, batch).tolist()
    [5.0, 5.0]
    """
    return np.array([each.evidence for each in answers(detector, sample, seed)])


def changed(sample: Sample, change: Change) -> Sample:
    """The sample with other x and y. Its truth no longer holds, so oracles are skipped."""
    x, y = (read_only(np.ascontiguousarray(each)) for each in change(sample.x, sample.y))
    return sample.replace(x=x, y=y, truth=None)


def coarse(x: Array, y: Array) -> tuple[Array, Array]:
    """Two values of x, and about five of y."""
    return (x > 0) * 1.0, y.round()


def expect_same(expected: Array, found: Array, message: str, tolerance: float = 0.0) -> None:
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    for a, b in zip(expected, found, strict=True):
        if not np.isclose(a, b, rtol=0, atol=tolerance * scale):
            raise Fault(f"{message} from {float(a)!r} to {float(b)!r}.")


def expect_larger(detector: Detector, what: str, change: Change | None = None, **null: Any) -> None:
    """Raise unless dependent samples win 85% of comparisons, which allows two false alarms.

    ``null`` are the settings of the probe that remove its dependence, if not the usual.
    """
    samples = draw(detector, 16), draw(detector, 16, **(null or {"null": True}))
    try:
        high, low = (outputs(detector, changed(k, change) if change else k) for k in samples)
    except NotApplicable as reason:  # Or a detector that refuses everything would pass.
        raise reason if change else Fault(f"It refused the plainest sample: {reason}") from None
    if np.mean(high[:, None] > low) < 0.85:
        falls = detector.task.tests and 0 <= np.median(high) < np.median(low) <= 1
        raise Fault(
            f"On {what} it typically gave {np.median(high):.4g}, and on independent data "
            f"{np.median(low):.4g}. With dependence, the output must be clearly larger."
            + ' If it is a p-value, declare returns="pvalue".'
            * bool(falls)
        )


def expect_nothing_in_constants(detector: Detector, null: Sample, ceiling: float) -> None:
    """Raise if a constant in place of x or y typically scores above the ceiling."""
    # The mean of 1s is exact, and gives 0 / 0; the mean of 0.1s is not, and gives rounding noise.
    for name, value in product("xy", (1.0, 0.1)):
        flat = read_only(np.full_like(null.variables[name], value))
        typical = np.median(outputs(detector, null.replace(**{name: flat}, truth=None)))
        if typical > ceiling:
            raise Fault(
                f"A constant {name} scored {typical:.4g}; independent data, at most {ceiling:.4g}."
            )
