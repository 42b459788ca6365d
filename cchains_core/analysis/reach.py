"""What leads to a vertex, and what it leads to. An undirected edge leads both ways."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.method.graph import Graph
from cchains_core.method.vertices import Numbers

Side = Literal["causes", "effects"]


def links_with(graph: Graph, marked: NDArray[np.bool_], side: Side) -> Numbers:
    """Return how many of the `marked` vertices each vertex is a direct cause of, or a direct effect of."""
    ends = graph.arcs(into=marked)[0] if side == "causes" else graph.sparse[marked].indices
    return np.bincount(ends, minlength=len(marked))


def distances(
    graph: Graph,
    vertex: int | Numbers,
    side: Side = "causes",
    limit: int | None = None,
    without: ArrayLike = (),
) -> Numbers:
    """Return the fewest arcs from each cause to a vertex, or from it to each effect, and -1 for all others.

    `vertex` may be several. No path is longer than `limit`, or enters a vertex in `without`.
    """
    numbers = np.arange(len(graph.vertices))
    distance, frontier, allowed = (
        np.full(len(numbers), -1),
        np.isin(numbers, vertex),
        ~np.isin(numbers, without),
    )
    step = 0
    while frontier.any():
        distance[frontier] = step
        if step == limit:
            break
        frontier = (links_with(graph, frontier, side) > 0) & (distance < 0) & allowed
        step += 1
    return distance


def ancestors(graph: Graph, vertex: int) -> Numbers:
    """Return the other vertices that have a path to `vertex`, rising."""
    return np.flatnonzero(distances(graph, vertex) > 0)


def descendants(graph: Graph, vertex: int) -> Numbers:
    """Return the other vertices that `vertex` has a path to, rising."""
    return np.flatnonzero(distances(graph, vertex, "effects") > 0)
