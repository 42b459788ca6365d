"""What leads to a vertex, and what it leads to. An undirected edge leads both ways."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import Words, ones, pack
from cchains_core.method.adjacency import Ends
from cchains_core.method.graph import Graph
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel

Side = Literal["causes", "effects"]

PIECE = 1 << 21  # arcs; a dense graph has too many to list at once


def arc_pieces(graph: Graph) -> Iterator[tuple[Ends, Ends]]:
    """Yield the causes and effects of the arcs, by effect, about `PIECE` at a time."""
    piece = graph.in_degree.cumsum() // PIECE
    return (graph.arcs(into=piece == number) for number in np.unique(piece))


def links_with(graph: Graph, marked: NDArray[np.bool_], side: Side) -> Numbers:
    """Return how many of the `marked` vertices each vertex is a direct cause of, or a direct effect of."""
    if side == "causes":
        return graph.children_among(np.flatnonzero(marked))
    words, found = pack(marked[None])[0], np.empty(len(marked), np.int64)
    _count_parents(graph.words, graph.start, words, np.flatnonzero(words), found)
    return found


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
