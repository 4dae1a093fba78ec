"""PC on random nonlinear graphs, with our test and with KCI.

Each graph has ten nodes, and ten edges are expected. A node is a sum of random functions of its
parents, plus noise, so the errors are the skeleton's missing and extra edges, and the pairs whose
marks differ from the true graph's equivalence class.
"""

import time

import numpy as np
import pandas as pd
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.PC import pc
from causallearn.utils.DAG2CPDAG import dag2cpdag
from depbench_adapters.causal_learn import ci_test
from simulation import Simulation
from threadpoolctl import threadpool_limits

NODES, ROWS, GRAPHS = 10, 300, 8
LINKS = [lambda v: v, np.square, lambda v: v**3, np.tanh, np.abs, lambda v: np.sin(2 * v)]


def draw(seed: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Data, and the marks of their graph's equivalence class."""
    rng = np.random.default_rng(seed)
    nodes = [GraphNode(f"X{k + 1}") for k in range(NODES)]
    dag, data, order = Dag(nodes), np.empty((n, NODES)), rng.permutation(NODES)
    for place, child in enumerate(order):
        values = rng.normal(size=n) if rng.random() < 0.5 else rng.uniform(-1.73, 1.73, n)
        for parent in order[:place][rng.random(place) < 2 / (NODES - 1)]:
            effect = LINKS[rng.integers(len(LINKS))](data[:, parent])
            values += rng.choice([-1, 1]) * rng.uniform(0.4, 1) * effect / effect.std()
            dag.add_directed_edge(nodes[parent], nodes[child])
        data[:, child] = (values - values.mean()) / values.std()
    return data, dag2cpdag(dag).graph


def errors(test: str, data: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    started = time.process_time()
    found = pc(data, 0.05, test, show_progress=False).G.graph
    seconds, differs = time.process_time() - started, found != truth
    return {
        "Missing edges": np.triu((truth != 0) & (found == 0)).sum(),
        "Extra edges": np.triu((truth == 0) & (found != 0)).sum(),
        "Wrong edges or arrows": np.triu(differs | differs.T).sum(),
        "CPU seconds": seconds,
    }


if __name__ == "__main__":
    run = Simulation(__doc__)
    tests = {"accit": ci_test(), "causal-learn's KCI": "kci", "its Fisher's z": "fisherz"}
    with threadpool_limits(1):
        errors(tests["accit"], *draw(0, 100))  # Compiles.
        graphs = [draw(seed, ROWS) for seed in range(run.trials(GRAPHS))]
        tables = {k: pd.DataFrame(errors(test, *g) for g in graphs) for k, test in tests.items()}
    rows = [
        [name, *(f"{column.mean():.1f}±{column.sem():.1f}" for _, column in each.items())]
        for name, each in tables.items()
    ]
    run.report("conditional.md", "graphs", ["PC with", *tables["accit"]], rows)
