"""How close a graph is to the truth.

Both are square 0/1 matrices over the same genes, causes in rows. An undirected edge is both arcs.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cchains_core.errors import InputError
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network, require_network
from cchains_core.simulation.scales import Matrix


class Score(NamedTuple):
    """Precision is the share of what was found that is true; recall, the share of the truth that was found.

    The ``link`` measures ignore direction. The ``arc`` measures need it, and give an undirected edge half a
    point, as a coin toss would. F1 is the harmonic mean of precision and recall. A share of nothing is NaN.
    """

    found: int
    link_precision: float
    link_recall: float
    link_f1: float
    arc_precision: float
    arc_recall: float
    arc_f1: float


def share(part: float, whole: float) -> float:
    """Return ``part / whole``, or NaN if there is no whole."""
    return float(part / whole) if whole else np.nan


def score(found: Matrix, truth: Matrix) -> Score:
    """Score one graph."""
    linked = found | found.T
    n_found, n_true = int(linked.sum()) // 2, int(truth.sum())
    links = (linked & truth).sum()
    arcs = (found & truth).sum() - (found & found.T & truth).sum() / 2
    wholes = n_found, n_true, (n_found + n_true) / 2
    return Score(n_found, *(share(right, whole) for right in (links, arcs) for whole in wholes))


def shortcuts(truth: Matrix) -> Matrix:
    """Return the pairs that a true path joins, and no true arc. Causes must come before effects."""
    downstream = truth.copy()
    for gene in reversed(range(len(truth))):
        downstream[gene] |= downstream[truth[gene]].any(axis=0)
    return downstream & ~truth


def gene_arcs(graph: Graph) -> Matrix:
    """Return a graph by rows of its matrix. Merged genes share their arcs and have edges between them."""
    vertices = graph.vertices
    # Genes that never vary merge too, and nothing in the data links those.
    arcs = np.diag((vertices.counts > 0) & (vertices.counts < vertices.n_samples))
    arcs[graph.arcs()] = True
    arcs = arcs[vertices.of_row][:, vertices.of_row]
    np.fill_diagonal(arcs, False)
    return arcs


def score_stages(network: Network, truth: Matrix) -> pd.DataFrame:
    """Measure how close each stage's graph comes to the true arcs of simulated data.

    Returns
    -------
    pandas.DataFrame
        For each stage, the links ``found``, and precision, recall and F1 without and with their direction.

    Examples
    --------
    >>> from cchains_core import Scenario, discover, simulate
    >>> data = simulate(Scenario("guttman", genes=4, samples=20))
    >>> score_stages(discover(data.vertices), data.truth)["arc_precision"].tolist()
    [0.5, 0.5, 1.0, 1.0]
    """
    if np.shape(truth) != (len(require_network(network).alterations.ids),) * 2:
        raise InputError(
            "This truth is not over the network's genes; discover from the simulation's vertices."
        )
    scores = [score(gene_arcs(graph), truth) for graph in network.graphs.values()]
    return pd.DataFrame(scores, pd.Index(network.graphs, name="stage")).reset_index()


def verdicts(found: Matrix, truth: Matrix, genes: tuple[str, ...]) -> pd.DataFrame:
    """Mark each link: ``right``, ``undirected``, ``reversed``, ``shortcut``, ``false`` or ``missed``.

    A shortcut skips along a true path, and scores as false. A link runs as it was found, and a missed one as
    it truly does.
    """
    one_way, both_ways = found & ~found.T, found & found.T
    shortcut = one_way & shortcuts(truth)
    kinds = {
        "right": one_way & truth,
        "undirected": both_ways & truth,
        "reversed": one_way & truth.T,
        "shortcut": shortcut,
        "false": (one_way | np.triu(both_ways)) & ~(truth | truth.T | shortcut),
        "missed": truth & ~found & ~found.T,
    }
    rows = [
        (genes[i], genes[j], not both_ways[i, j], kind)
        for kind, pairs in kinds.items()
        for i, j in np.argwhere(pairs).tolist()
    ]
    return pd.DataFrame(rows, columns=["cause", "effect", "directed", "verdict"])
