"""The randomised conditional correlation test of Strobl, Zhang and Visweswaran (2019)."""

import numpy as np
import scipy

from depbench.core.parameters import Natural
from depbench.core.validation import Array
from depbench.numerics.covariates import Kinds, designs
from depbench.numerics.scaling import standard_columns
from depbench.registry.decorators import detector

_BANDWIDTH_ROWS = 500
_MOST_Z_FEATURES = 100
_RIDGE = 1e-10


@detector(task="conditional", categories=True, min_n=10)
def rcot(
    x: Array,
    y: Array,
    z: Array,
    kinds: Kinds,
    rng: np.random.Generator,
    *,
    features: Natural = 5,
    z_features: Natural | None = None,
) -> tuple[float, float]:
    """RCoT: the squared partial covariances of random Fourier features of x and y, given z's.

    z has one feature for every ten rows, up to the authors' 100, and its own columns besides. The
    p-value matches three moments (Hall, Buckley and Eagleson), and allows for the degrees of
    freedom that the regression takes. The cost is O(n).
    """
    x, y, z = designs(x, y, z, kinds)
    if not x.size or not y.size:
        return 0.0, 1.0
    n = len(x)
    both, freedom = np.hstack([_waves(x, features, rng), _waves(y, features, rng)]), n - 1.0
    if z.size:
        count = min(z_features or min(n // 10, _MOST_Z_FEATURES), n - z.shape[1] - 2)
        basis = np.hstack([z, _waves(z, count, rng)])
        values, vectors = np.linalg.eigh(basis.T @ basis)
        inverse = 1 / (values.clip(0) + _RIDGE * n)
        both -= basis @ (vectors * inverse @ (vectors.T @ (basis.T @ both)))
        freedom -= values @ inverse
    products = (both[:, :features, None] * both[:, None, features:]).reshape(n, -1)
    statistic = n * (products.mean(axis=0) ** 2).sum()
    weights = np.linalg.eigvalsh(products.T @ products / freedom)
    first, second, third = ((weights**power).sum() for power in (1, 2, 3))
    shape = second**3 / third**2
    matched = (statistic - first) * second / third + shape
    return float(statistic), float(scipy.special.chdtrc(shape, max(matched, 0)))


def _waves(points: Array, count: int, rng: np.random.Generator) -> Array:
    """Standardised random Fourier features of a Gaussian kernel as wide as the median distance."""
    some = rng.choice(len(points), min(len(points), _BANDWIDTH_ROWS), replace=False)
    distances = scipy.spatial.distance.pdist(points[some])
    width = np.median(distances[distances > 0]) if distances.any() else 1.0
    angles = points @ rng.normal(0, 1 / width, (points.shape[1], count))
    return standard_columns(np.cos(angles + rng.uniform(0, 2 * np.pi, count)))
