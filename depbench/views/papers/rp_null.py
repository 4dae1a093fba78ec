"""Figure 1 of Lameiro, Hasija, Marrinan and Schreier: how well the tabulated null fits."""

from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.detectors.order.rp.null_laws import DRAWS, simulated_tables
from depbench.numerics.cca import components
from depbench.registry.resolve import resolve_scenario
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.style import COLOURS, styled

_ROWS, _COLUMNS, _ORDERS = 100, 10, (2, 6)
_SCENARIO = f"two_channel[n={_ROWS},dim_x={_COLUMNS},rho=(0.7,0.9),independent=4,var_independent=3]"


class NullSamples(NamedTuple):
    """Draws of the largest canonical correlation that is due to noise."""

    true: Array
    """From the scenario itself, with its independent sources and coloured noise."""
    approximated: Array
    """From the null of random projections, which knows only the sizes and the order."""


def null_samples() -> dict[int, NullSamples]:
    """The figure's samples, for each number of correlated components."""
    rng = np.random.default_rng(0)
    (table,) = simulated_tables(rng, range(_COLUMNS, _COLUMNS + 1), _ROWS, 1, lambda share: None)
    samples = {}
    for order in _ORDERS:
        x, y, _ = resolve_scenario(_SCENARIO).with_params(correlated=order).draw(rng, DRAWS)
        pairs = (components(*pair, center=False) for pair in zip(x, y, strict=True))
        true = [pair.correlations(_COLUMNS, _COLUMNS)[order] for pair in pairs]
        samples[order] = NullSamples(np.array(true), np.sqrt(table[order]))
    return samples


@styled()
def null_densities() -> Chart:
    """The true and the approximated density of the statistic, for 2 and 6 components."""
    figure = Chart((5.2, 3.0), layout="constrained")
    axes = figure.subplots()
    grid = np.linspace(0, 0.8, 321)
    for colour, (order, samples) in zip(COLOURS, null_samples().items(), strict=False):
        for (kind, sample), style in zip(samples._asdict().items(), ("-", "--"), strict=True):
            density = scipy.stats.gaussian_kde(sample)(grid)
            axes.plot(grid, density, style, color=colour, label=f"d = {order}, {kind}")
    axes.set(xlabel="Canonical correlation d + 1", ylabel="Density", xlim=(0, 0.8), ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=2)
    return figure
