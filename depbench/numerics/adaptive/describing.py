"""What the blocks saw in a sample, in words and as a picture."""

from typing import NamedTuple

import numpy as np
import scipy

from depbench.numerics import Array
from depbench.numerics.adaptive import vectors
from depbench.numerics.adaptive.blocks import PEAK, Block, prior
from depbench.numerics.adaptive.evidence import neighbour_terms, terms
from depbench.numerics.adaptive.features import (
    ARCS,
    BELL,
    RANKS,
    SCORE,
    VALUES,
    Features,
    cycles,
    features_of,
)
from depbench.numerics.adaptive.vectors import Vector

_PLAIN = 0.7


class Seen(NamedTuple):
    description: str
    density: Array | None = None
    """Relative to independence, over the levels of two variables."""
    edges: tuple[Array, Array] | None = None
    axes: tuple[str, str] | None = None
    """The names of those variables, if they are only parts of x and y."""


def describe_vectors(x: Vector, y: Vector) -> Seen:
    best = int(vectors.terms(x, y, np.arange(x.n)[None]).argmax())
    if best >= len(vectors.BLOCKS):
        i, j, _ = (each[best - len(vectors.BLOCKS)] for each in vectors.single_pairs(x, y))
        names = _single_name(x, i, "x"), _single_name(y, j, "y")
        return describe_columns(x.singles, y.singles, i, j, *names)._replace(axes=names)
    block = vectors.BLOCKS[best]
    first, second = x.groups[block.x].features, y.groups[block.y].features
    matrix = first.T @ second
    if block.sparse:
        i, j = divmod(int(np.abs(matrix).argmax()), matrix.shape[1])
        names = subjects = _feature_name(x, block.x, i, "x"), _feature_name(y, block.y, j, "y")
        shown = first[:, i], second[:, j]
    else:
        left, _, right = np.linalg.svd(matrix, full_matrices=False)
        names, subjects = ("the best fit from x", "the best fit from y"), ("x", "y")
        shown = first @ left[:, 0], second @ right[0]
    columns, words = features_of(np.round(shown, 9)), block.description
    seen = describe_columns(columns, columns, 0, 1)
    return seen._replace(description=words.format(x=subjects[0], y=subjects[1]), axes=names)


def describe_columns(
    x: Features, y: Features, left: int = 0, right: int = 0, x_name: str = "x", y_name: str = "y"
) -> Seen:
    """The block with the most evidence, and the density that the blocks' posterior mean implies."""
    sizes, n = (x.used(left), y.used(right)), x.levels.shape[1]
    cells = x.levels[left].astype(np.int64) * len(sizes[1]) + y.levels[right]
    table = np.bincount(cells, minlength=len(sizes[0]) * len(sizes[1])).reshape(len(sizes[0]), -1)
    matrix, found = terms(x, y, left, right, table)
    if np.isneginf(found).all():
        return Seen("none can be told from so few values")
    x_edges, y_edges = (np.append(0, each.cumsum() / n) for each in sizes)
    finest = neighbour_terms(x, y, left, right, np.arange(n)[None], 0, 1)[0]
    if max(finest) > found.max():
        follower, leader = (y_name, x_name) if finest[0] >= finest[1] else (x_name, y_name)
        words = f"{follower} is alike at neighbouring values of {leader} (finest resolution)"
        return Seen(words, _smoothed(table), (x_edges, y_edges))
    blocks = [_strongest_wave(b, matrix) if b.kind == PEAK else b for b in prior(n).blocks]
    shrunk = _posterior_mean(matrix, blocks, found, n)
    density = 1 + x.bases[left, : len(sizes[0])] @ shrunk @ y.bases[right, : len(sizes[1])].T
    # A tight curve fills the large blocks too, but one strong correlation describes it better.
    single = [abs(matrix[b.x[0], b.y[0]]) * (len(b.x) * len(b.y) == 1) for b in blocks]
    strong = (block for block, size in zip(blocks, single, strict=True) if size > _PLAIN)
    best = next(strong, blocks[int(found.argmax())])
    way = "rises" if matrix[best.x[0], best.y[0]] > 0 else "falls"
    words = best.description.format(x=x_name, y=y_name, way=way)
    if "{x}" not in best.description and (x_name, y_name) != ("x", "y"):
        words += f", for {x_name} and {y_name}"
    return Seen(f"{words} ({_resolution(best)})", np.maximum(density, 0), (x_edges, y_edges))


def _single_name(vector: Vector, index: int, view: str) -> str:
    if vector.dim > 1 and index == len(vector.singles.levels) - 1:
        return f"the first principal component of {view}"
    return _column_name(vector, index, view)


def _feature_name(vector: Vector, group: str, index: int, view: str) -> str:
    place = vector.groups[group].kept[index]
    if group == "products":
        first, second = (each[place] + 1 for each in np.triu_indices(vector.dim, 1))
        return f"the product of columns {first} and {second} of {view}"
    column = view if group == "radius" else _column_name(vector, place, view)
    return column if group == "values" else f"the distance of {column} from its centre"


def _column_name(vector: Vector, index: int, view: str) -> str:
    return f"column {index + 1} of {view}" if vector.dim > 1 else view


def _strongest_wave(block: Block, matrix: Array) -> Block:
    side = "x" if len(block.x) > 1 else "y"
    energies = np.square(matrix[np.ix_(block.x, block.y)]).reshape(-1, 2).sum(axis=1)
    first = getattr(block, side).start + 2 * int(energies.argmax())
    wave = range(first, first + 2)
    return block._replace(x=wave) if side == "x" else block._replace(y=wave)


def _resolution(block: Block) -> str:
    if block.kind == PEAK:
        count = cycles(max(block.x.start, block.y.start))
        return f"resolution: about {count:.1f} cycles across the middle 80%"
    families = SCORE, BELL, VALUES, ARCS, RANKS
    x, y = (side.stop - max(f for f in families if f <= side.start) for side in (block.x, block.y))
    return f"resolution {x} × {y}"


def _posterior_mean(matrix: Array, blocks: list[Block], found: Array, n: int) -> Array:
    mean = np.zeros_like(matrix)
    for block, share in zip(blocks, scipy.special.softmax(found), strict=True):
        entries = matrix[at := np.ix_(block.x, block.y)]
        # James and Stein's factor takes out what noise alone would put in the block.
        noise, squares = np.count_nonzero(entries) / (n - 1), np.square(entries).sum()
        mean[at] += share * _tapered(entries) * (1 - noise / squares if squares > noise else 0)
    return mean


def _tapered(entries: Array) -> Array:
    """A square block cut off sharply would ring, and show ripples where no rows lie."""
    if min(entries.shape) <= 2:
        return entries
    window = np.cos(np.pi / 2 * np.arange(len(entries)) / len(entries))
    return entries * np.outer(window, window)


def _smoothed(table: Array) -> Array:
    """No block resolves the finest patterns, so the counts themselves are shown."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    seen, expected = (scipy.ndimage.gaussian_filter(1.0 * each, 1) for each in (table, expected))
    return seen / expected
