"""The shape of a network: what each stage did, and its orphans, components and cycles."""

from dataclasses import dataclass

import numpy as np

from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.settings import STAGES, Stage


@dataclass(frozen=True)
class StageCount:
    """The links that are left after a stage, and what the stage did to those before it.

    An undirected edge that became an arc is `oriented`, and counts as neither kind of removal.
    """

    stage: Stage
    arcs: int
    undirected: int
    arcs_removed: int = 0
    undirected_removed: int = 0
    oriented: int = 0


@dataclass(frozen=True)
class GraphStructure:
    """Counts of a graph's vertices. An undirected edge makes each end a parent and a child of the other.

    Attributes
    ----------
    orphans, childless, isolated
        The vertices with no parent, with no child, and with neither.
    components, largest_component
        The number of connected parts, whatever the arcs' direction, and the vertices in the largest.
    acyclic
        Whether no path of directed arcs returns to its start.
    """

    orphans: int
    childless: int
    isolated: int
    components: int
    largest_component: int
    acyclic: bool


def count_stage(stage: Stage, graph: Graph, before: Graph | None = None) -> StageCount:
    """Count the graph that a stage left, and compare it with the stage's input."""
    if before is None:
        return StageCount(stage, graph.n_arcs, graph.n_undirected)
    i, j = before.undirected
    oriented = int(np.count_nonzero(graph.has(i, j) != graph.has(j, i)))
    return StageCount(
        stage,
        graph.n_arcs,
        graph.n_undirected,
        arcs_removed=before.n_arcs + oriented - graph.n_arcs,
        undirected_removed=before.n_undirected - oriented - graph.n_undirected,
        oriented=oriented,
    )


def stage_counts(network: Network) -> list[StageCount]:
    """Return what each stage left, removed and oriented."""
    return [
        count_stage(stage, network.graphs[stage], None if stage == "build" else network.before(stage))
        for stage in STAGES
    ]


def shape(graph: Graph) -> GraphStructure:
    """Measure a graph.

    >>> from cchains_core import Cohort, discover, discretize
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0]]
    >>> shape(discover(discretize(Cohort.from_array(rows, binary=True))).graph)
    GraphStructure(orphans=2, childless=2, isolated=1, components=2, largest_component=2, acyclic=True)
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    n = len(graph.vertices)

    def matrix(rows: np.ndarray, columns: np.ndarray) -> csr_array:
        return csr_array((np.ones(len(rows)), (rows, columns)), (n, n))

    component = np.arange(n)
    for cause, effect in graph.arc_blocks():
        a, b = component[cause], component[effect]
        component = connected_components(matrix(a[a != b], b[a != b]), connection="weak")[1][component]
    # No arc leads to a rarer vertex, so a cycle could only lie among vertices of equal count.
    i, j = graph.ties()
    directed = ~graph.has(j, i)
    level = matrix(i[directed], j[directed])
    orphan, childless = graph.in_degree == 0, graph.out_degree == 0
    return GraphStructure(
        orphans=int(orphan.sum()),
        childless=int(childless.sum()),
        isolated=int((orphan & childless).sum()),
        components=len(np.unique(component)),
        largest_component=int(np.bincount(component).max()),
        acyclic=bool(connected_components(level, connection="strong")[0] == n),
    )
