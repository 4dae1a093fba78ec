"""The picture of two data sets: each one's variances, and the correlations between them."""

from typing import TYPE_CHECKING

import numpy as np

from depbench.core.sample import Sample
from depbench.core.validation import Array
from depbench.numerics.cca import shuffled_correlations
from depbench.support.panel_pair import panel_pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COMPONENTS = 40


def spectra(figure: "Figure", sample: Sample) -> None:
    left, right = panel_pair(figure, 0.28)
    truth, bases = sample.truth, []
    assert truth
    for name, look in ("x", "C2o-"), ("y", "C3s-"):
        scores, variances = _components(sample.variables[name])
        shown = variances[:_MOST_COMPONENTS]
        left.semilogy(np.arange(len(shown)) + 1, shown, look, ms=3, lw=1, label=name)
        mixing = getattr(truth, f"mixing_{name}")
        sources = max(truth.order + 3, 0 if mixing is None else mixing.shape[-1])
        bases.append(scores[:, : max(min(sources, sample.n // 3), 1)])
    left.yaxis.set_major_formatter("{x:g}")
    left.yaxis.set_minor_formatter("{x:g}" if np.divide(*left.get_ylim()) > 0.1 else "")
    left.set(xlabel="Principal component", ylabel="Variance")
    left.legend(loc="upper right")

    found, chance = _correlations(*bases)
    places, order = np.arange(len(found)) + 1, truth.order
    right.bar(places[:order], found[:order], color="C0", label=f"true order: {order}")
    right.bar(places[order:], found[order:], color="0.7")
    right.plot(places, chance, "C1.-", lw=1, label="rows shuffled")
    right.set(xlim=(0.3, len(found) + 0.7), ylim=(0, 1.15), yticks=np.linspace(0, 1, 6))
    right.set_xlabel(f"Pair, after PCA to ranks {bases[0].shape[1]} and {bases[1].shape[1]}")
    right.set_ylabel("Canonical correlation")
    right.legend(loc="upper right", ncols=2, borderaxespad=0, borderpad=0, columnspacing=1)
    for axes in left, right:
        axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)


def _components(view: Array) -> tuple[Array, Array]:
    """Orthonormal scores of the principal components, and their variances."""
    scores, values, _ = np.linalg.svd(view - view.mean(0), full_matrices=False)
    rank = np.count_nonzero(values > 1e-10 * values[0])
    return scores[:, :rank], values[:rank] ** 2 / len(view)


def _correlations(x: Array, y: Array) -> tuple[Array, Array]:
    """The canonical correlations of two orthonormal bases, and their means over shuffled rows."""
    found = np.linalg.svd(x.conj().T @ y, compute_uv=False)
    return found[:_MOST_COMPONENTS], shuffled_correlations(x, y).mean(0)[:_MOST_COMPONENTS]
