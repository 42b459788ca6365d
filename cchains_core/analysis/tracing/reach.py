"""What leads to a vertex, and what it leads to. An undirected edge leads both ways."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import Words, ones, pack
from cchains_core.method.graph import Graph
from cchains_core.method.network import NAME_COLUMNS, Network, require_network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel
from cchains_core.settings import require_choice, require_count

Side = Literal["causes", "effects"]


def links_with(graph: Graph, marked: NDArray[np.bool_], side: Side) -> Numbers:
    """Return how many of the `marked` vertices each vertex is a direct cause of, or a direct effect of."""
    if side == "causes":
        return graph.children_among(np.flatnonzero(marked))
    words, found = pack(marked[None])[0], np.empty(len(marked), np.int64)
    _count_parents(graph.words, graph.start, words, np.flatnonzero(words), found)
    return found


def distances(
    network: Network | Graph,
    genes: ArrayLike,
    side: Side = "causes",
    limit: int | None = None,
    without: ArrayLike = (),
) -> Any:
    """Find everything that leads to a gene, or that follows from it, and how many arcs away it lies.

    Parameters
    ----------
    genes
        An id, a symbol or a vertex number, or several of them.
    side
        ``causes`` goes against the arcs, and ``effects`` along them.
    limit, without
        No path is longer than `limit`, or enters one of the genes in `without`.

    Returns
    -------
    pandas.DataFrame
        The vertices that are reached, nearest first, with their ``steps``. Given a `Graph` in place of a
        network, it returns the steps of every vertex as an array, with -1 for those out of reach.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True))
    >>> distances(network, "C")[["vertex", "steps"]]
      vertex  steps
    2      C      0
    1      B      1
    0      A      2
    """
    if not isinstance(network, Graph):
        steps = distances(require_network(network).graph, genes, side, limit, without)
        table = network.labelled_vertices.assign(steps=steps)[steps >= 0].sort_values("steps", kind="stable")
        return table[[*NAME_COLUMNS, "steps", "altered", "genes", "members"]]
    require_choice("side", side, get_args(Side))
    if limit is not None:
        require_count("limit", limit, 0)
    graph = network
    numbers = np.arange(len(graph.vertices))
    distance = np.full(len(numbers), -1)
    frontier = np.isin(numbers, graph.vertices.numbers(genes))
    allowed = ~np.isin(numbers, graph.vertices.numbers(without))
    step = 0
    while frontier.any():
        distance[frontier] = step
        if step == limit:
            break
        frontier = (links_with(graph, frontier, side) > 0) & (distance < 0) & allowed
        step += 1
    return distance


@kernel
def _count_parents(parents: Words, start: Numbers, marked: Words, used: Numbers, found: Numbers) -> None:
    """Count each vertex's parents in the bit set `marked`, which is empty but for its `used` words."""
    for j in range(len(found)):
        total = 0
        for word in used:
            if start[j] + word >= start[j + 1]:
                break
            total += ones(parents[start[j] + word] & marked[word])
        found[j] = total
